// Readable forms of C++ and Rust symbols. They come from c++filt, since libiberty's licence is not clear for each of
// its files.
#pragma once

#include "base/lists.h"

// One for each of @names. A prefix such as a profile's "FILE;" is kept. Without c++filt, they stay as they are.
Strings *demangle_all(const Strings *names);

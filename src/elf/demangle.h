// The names that compilers give to C++ and Rust functions.
#pragma once

#include "base/lists.h"

// The readable form, or a copy. A prefix such as a profile's "FILE;" is kept.
char *demangle(const char *name);
Strings *demangle_all(const Strings *names);
// The same without the suffixes that compilers give to the parts and the clones of a function.
char *demangle_whole_function(const char *symbol);
// A readable name without its parameters and template arguments, for a sentence.
char *demangled_in_brief(const char *readable);

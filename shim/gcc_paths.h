// GCC names a profile's files, and its static functions, by the paths on its command line. This makes
// those paths the same wherever the tree is.
#pragma once

#include "shim/arguments.h"
#include "shim/setup.h"

// The command's words with the project's absolute paths made relative, and the flags that go with that.
List gcc_relative_words(const Session *session, const Arguments *arguments);

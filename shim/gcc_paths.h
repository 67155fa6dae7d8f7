// GCC names a profile's files, and its static functions, by the paths on its command line. These functions make
// those paths the same wherever the tree is.
#pragma once

#include "shim/arguments.h"
#include "shim/setup.h"

// The command's words with the project's absolute paths made relative, and the flags that go with that.
List gcc_relative_words(const Session *session, const Arguments *arguments);
// The path without its suffix of the files that GCC then writes for @source, such as its .gcno.
const char *gcc_auxiliary_name(const Session *session, const Arguments *arguments, const char *source);
// The name of the .gcda file that goes with @auxiliary_name.
const char *gcc_profile_name(const Session *session, const char *auxiliary_name);

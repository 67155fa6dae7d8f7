// Build directories that CMake or Meson has configured. They are tied to their path, so a copy of one keeps only
// the user's options and is configured again.
#pragma once

#include "base/error.h"
#include "base/lists.h"

#define CMAKE_CACHE "CMakeCache.txt"

bool configured_is_build_directory(const char *path);
// Carries the options of the build directory @relative from the tree @from to the tree @to, and returns the
// command that configures it there.
Strings *configured_move(const char *from, const char *to, const char *relative, GError **error);

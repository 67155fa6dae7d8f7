// GCC's profiles: a .gcda file for each object.
#pragma once

#include "toolchain/compiler.h"

// The sum of each function's branch counters, as guint64.
GArray *gcov_read_totals(const char *path, GError **error);
bool gcov_is_profile_directory(const char *path);
// The sum of all branch counters below @directory.
bool gcov_total(const char *directory, guint64 *total, GError **error);
// Merges the directories @inputs, an array of Input, into the directory @output. If that is there, it must hold
// nothing but profiles, and is replaced.
bool gcov_merge(const Compiler *compiler, const GArray *inputs, const char *output, GError **error);

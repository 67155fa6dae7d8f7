// GCC's profiles: a .gcda file for each object.
#pragma once

#include "toolchain/compiler.h"

// The sum of each function's branch counters, as guint64.
GArray *gcov_read_totals(const char *path, GError **error);
// Adds the profiles in the directory @addend, times @weight, to those in @sum, which may be absent.
bool gcov_add(const Compiler *compiler, const char *sum, const char *addend, guint64 weight, GError **error);

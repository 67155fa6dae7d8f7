// GCC's profiles: a .gcda file for each object.
#pragma once

#include "toolchain/compiler.h"

typedef struct {
	guint64 identity; // Its number and its checksum, as they lie in memory.
	guint64 total;
	GArray *counters; // guint64, of its branches. Empty if all are 0.
} GcovFunction;

GArray *gcov_read_functions(const char *path, GError **error);
bool gcov_is_profile_directory(const char *path);
// The sum of all branch counters below @directory.
bool gcov_total(const char *directory, guint64 *total, GError **error);
// Merges the directories @inputs, an array of Input, into the directory @output. If that is there, it must hold
// nothing but profiles, and is replaced.
bool gcov_merge(const Compiler *compiler, const GArray *inputs, const char *output, GError **error);

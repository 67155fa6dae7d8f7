// GCC's profiles (.gcda), and the notes that a compile writes about its functions (.gcno).
#pragma once

#include "base/cursor.h"
#include "toolchain/compiler.h"

typedef struct {
	guint32 id;
	guint32 structure_hash;
	guint64 total; // Of its branch counters; 0 in notes.
} GcovFunction;

// The GcovFunctions in a .gcda or a .gcno.
GArray *gcov_read(Cursor file, const char *path, GError **error);
// Adds the profiles in the directory @addend, times @weight, to those in @sum, which may be absent.
bool gcov_add(const Compiler *compiler, const char *sum, const char *addend, guint64 weight, GError **error);

// The .profdata files that a compiler reads.
#pragma once

#include "pgo/profile.h"

#define INDEXED_MAGIC G_GUINT64_CONSTANT(0x8169666f72706cff)

enum {
	INDEXED_FIRST_VERSION = 7,
	INDEXED_LAST_VERSION = 13,
	// The first version with each part.
	INDEXED_MEMPROF = 8,
	INDEXED_BINARY_IDS = 9,
	INDEXED_TRACES = 10,
	INDEXED_BITMAPS = 11,
	INDEXED_VTABLES = 12,
};

bool indexed_add_file(Profile *profile, const char *path, GError **error);
bool indexed_write(Profile *profile, unsigned version, const char *path, GError **error);

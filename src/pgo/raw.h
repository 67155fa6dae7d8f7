// The .profraw files that an instrumented program writes: a header and sections for each of its binaries.
#pragma once

#include "pgo/batch.h"

// One binary's part of a file.
typedef struct {
	unsigned version;
	guint64 flags;
	unsigned pointer_size;
	guint64 record_count;
	guint64 record_size;
	unsigned kind_count;
	// Where the counters and the bitmaps were in memory; from version 8, relative to the records.
	guint64 counters_delta;
	guint64 bitmap_delta;
	Cursor binary_ids;
	Cursor records;
	Cursor counters;
	Cursor bitmap;
	Cursor names;
	Cursor vtables;
	Cursor vtable_names;
} RawModule;

// Sets the cursor's byte order, and leaves it at the module's value data.
bool raw_read_header(Cursor *file, const char *path, RawModule *module, GError **error);
bool raw_is_magic(guint64 word);

bool raw_read(Batch *batch, Cursor file, GError **error);

// One input, read and checked but not yet added to a profile. So a file that turns out to be bad leaves no trace.
#pragma once

#include "base/cursor.h"
#include "base/lists.h"
#include "pgo/arena.h"
#include "pgo/format.h"

typedef struct Record Record;

// A function. It points into the input, or into the batch.
typedef struct {
	guint64 name_hash;
	guint64 structure_hash;
	const guint8 *counters; // In our byte order, and perhaps not aligned.
	const guint8 *bitmap;
	const char *name; // NULL if it is in one of the batch's name sections.
	Record *record; // For the profile's own use.
	guint32 name_length;
	guint32 counter_count;
	guint32 bitmap_size;
	guint32 value_count; // Its values follow those of the entries before it.
	guint32 site_counts[VALUE_KIND_COUNT];
	bool dropped;
} Entry;

typedef enum {
	FORM_RAW,
	FORM_INDEXED,
	FORM_TEXT,
} Form;

// What kind of file an input is.
typedef struct {
	Form form;
	unsigned version; // 0 for text.
	guint64 flags;
	bool unmarked; // Text without a flag line, which goes with any kind.
} Identity;

typedef struct {
	const char *path;
	Identity identity;
	Entry *entries;
	size_t entry_count;
	size_t entry_capacity;
	GArray *values; // ValueCount
	GArray *name_sections; // Cursor: chunks of function names, as raw files have them.
	GArray *vtable_sections; // Likewise, of the names of vtables.
	Strings *target_names; // Of call targets, where the input spells them out.
	Strings *vtable_names;
	GPtrArray *binary_ids; // GBytes
	GPtrArray *traces; // TemporalTrace
	guint64 traces_seen; // Before any sampling.
	bool has_huge_counter; // It may have; which entry is not known yet.
	Arena arena;
} Batch;

Batch *batch_new(void);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)
// Empties it for the next input, and keeps its memory.
void batch_reset(Batch *batch, const char *path);

// Makes room for @more entries.
void batch_reserve(Batch *batch, size_t more);
static inline Entry *batch_add(Batch *batch)
{
	if (batch->entry_count == batch->entry_capacity)
		batch_reserve(batch, 1);
	return memset(&batch->entries[batch->entry_count++], 0, sizeof(Entry));
}

static inline guint64 entry_counter(const Entry *entry, guint32 index)
{
	guint64 count;
	memcpy(&count, entry->counters + index * sizeof count, sizeof count);
	return count;
}

// Takes @count counters from @cursor, in our byte order, and notes whether any is huge. NULL if they are not there.
const guint8 *batch_take_counters(Batch *batch, Cursor *cursor, guint64 count);
// Adds the binary ids that fill @cursor. Returns false if they are damaged.
bool batch_read_binary_ids(Batch *batch, Cursor cursor);
// Whether a counter is so large that the program must have overwritten it.
bool batch_is_corrupt(const Batch *batch, guint64 count);

#include "pgo/indexed.h"

#include "pgo/values.h"

// Each byte of a bitmap is stored as a word.
static bool read_bitmap(Batch *batch, Entry *entry, Cursor *data)
{
	Cursor words = cursor_take(data, cursor_u64(data), sizeof(guint64));
	entry->bitmap_size = (guint32)(cursor_left(&words) / sizeof(guint64));
	guint8 *bytes = entry->bitmap_size ? arena_allocate(&batch->arena, entry->bitmap_size) : NULL;
	for (guint32 i = 0; i < entry->bitmap_size; i++)
		bytes[i] = (guint8)cursor_u64(&words);
	entry->bitmap = bytes;
	return !words.broken;
}

static bool read_record(Batch *batch, Entry *entry, Cursor *data)
{
	unsigned version = batch->identity.version;
	entry->structure_hash = cursor_u64(data);
	guint64 count = version >= INDEXED_SEVERAL_RECORDS ? cursor_u64(data) : cursor_left(data) / sizeof(guint64);
	entry->counters = batch_take_counters(batch, data, count);
	entry->counter_count = (guint32)count;
	guint first_value = batch->values->len;
	if (!entry->counters || (version >= INDEXED_BITMAPS && !read_bitmap(batch, entry, data)) ||
	    (version >= INDEXED_VALUES && !values_read(batch, entry, data)))
		return false;
	if (entry->value_count > 1)
		values_rank_repeats(&g_array_index(batch->values, ValueCount, first_value), entry->value_count);
	return true;
}

// A name has a record for each structure hash. Returns the number of names, or 0 if the bucket is damaged.
static guint read_bucket(Batch *batch, Cursor *file)
{
	guint16 names = cursor_u16(file);
	for (guint16 i = 0; i < names; i++) {
		guint64 hash = cursor_u64(file);
		guint64 name_size = cursor_u64(file);
		guint64 data_size = cursor_u64(file);
		const guint8 *name = cursor_bytes(file, name_size);
		Cursor data = cursor_take(file, data_size, 1);
		if (file->broken || name_size > G_MAXUINT32)
			return 0;
		while (cursor_left(&data) > 0) {
			Entry *entry = batch_add(batch);
			entry->name_hash = hash;
			entry->name = (const char *)name;
			entry->name_length = (guint32)name_size;
			if (!read_record(batch, entry, &data))
				return 0;
		}
	}
	return names;
}

// Buckets lie in the order of the table. Were one read twice, a small file could stand for a huge one.
static bool read_table(Batch *batch, Cursor *file, guint64 table_offset)
{
	cursor_seek(file, table_offset);
	guint64 bucket_count = cursor_u64(file);
	guint64 name_count = cursor_u64(file);
	Cursor offsets = cursor_take(file, bucket_count, sizeof(guint64));
	for (guint64 read_up_to = 0; !file->broken && cursor_left(&offsets) > 0;) {
		guint64 offset = cursor_u64(&offsets);
		if (offset == 0)
			continue;
		cursor_seek(file, offset);
		guint names = offset >= read_up_to ? read_bucket(batch, file) : 0;
		if (names == 0)
			return false;
		name_count -= names;
		read_up_to = cursor_offset(file);
	}
	return !file->broken && name_count == 0;
}

// A section that starts with its size. An offset of 0 is none.
static Cursor sized_section(Cursor *file, guint64 offset)
{
	cursor_seek(file, offset);
	return cursor_take(file, offset ? cursor_u64(file) : 0, 1);
}

static bool read_traces(Batch *batch, Cursor *file, guint64 offset)
{
	cursor_seek(file, offset);
	guint64 count = cursor_u64(file);
	batch->traces_seen = cursor_u64(file);
	for (; count > 0 && !file->broken; count--) {
		TemporalTrace *trace = temporal_trace_new(cursor_u64(file));
		g_ptr_array_add(batch->traces, trace);
		for (Cursor names = cursor_take(file, cursor_u64(file), sizeof(guint64)); cursor_left(&names) > 0;)
			g_array_append_val(trace->functions, (guint64){ cursor_u64(&names) });
	}
	return !file->broken;
}

bool indexed_read(Batch *batch, Cursor file, GError **error)
{
	file.swapped = G_BYTE_ORDER == G_BIG_ENDIAN;
	cursor_u64(&file);
	guint64 word = cursor_u64(&file);
	unsigned version = (unsigned)(word & VERSION_MASK);
	batch->identity = (Identity){ FORM_INDEXED, version, word & ~VERSION_MASK, false };
	if (!file.broken && (version < 1 || version > INDEXED_NEWEST))
		return fail(error, REHONE_ERROR_INPUT,
			    "%s is an indexed profile of version %u, and rehone reads up to %d. Upgrade rehone",
			    batch->path, version, INDEXED_NEWEST);
	if (!flags_check(batch->identity.flags, batch->path, error))
		return false;

	cursor_take(&file, 2, sizeof(guint64)); // Unused, and the kind of hash.
	guint64 table = cursor_u64(&file);
	cursor_take(&file, version >= INDEXED_MEMPROF, sizeof(guint64));
	guint64 binary_ids = version >= INDEXED_BINARY_IDS ? cursor_u64(&file) : 0;
	guint64 traces = version >= INDEXED_TRACES ? cursor_u64(&file) : 0;
	guint64 vtable_names = version >= INDEXED_VTABLES ? cursor_u64(&file) : 0;
	bool whole = read_table(batch, &file, table) &&
		     batch_read_binary_ids(batch, sized_section(&file, binary_ids)) &&
		     (!(word & FLAG_TEMPORAL) || !traces || read_traces(batch, &file, traces));
	Cursor vtables = sized_section(&file, vtable_names);
	g_array_append_val(batch->vtable_sections, vtables);
	return (whole && !file.broken) || fail(error, REHONE_ERROR_INPUT, "%s is damaged or cut short", batch->path);
}

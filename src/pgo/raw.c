#include "pgo/raw.h"

#include "pgo/hash_map.h"
#include "pgo/values.h"

// Where the fields of a record are. The name's hash and the structure hash come first, and then the counters.
typedef struct {
	size_t bitmap;
	size_t address;
	size_t counter_count; // The counts of sites follow.
	size_t bitmap_size;
} Layout;

enum {
	COUNTERS_FIELD = 16,
	TIMESTAMP_SIZE = 8,
};

typedef struct {
	guint64 time;
	guint64 name_hash;
} FirstCall;

typedef struct {
	Batch *batch;
	RawModule module;
	Layout layout;
	bool relative; // Pointers count from the record that holds them.
	const guint8 *counters; // In our byte order.
	GArray *first_calls; // For the whole file.
} Reader;

static Layout layout_of(const RawModule *module)
{
	size_t pointer = module->pointer_size;
	Layout layout = { .bitmap = COUNTERS_FIELD + pointer * (module->version >= 11 ? 2 : 1) };
	layout.address = layout.bitmap + (module->version >= 9 ? pointer : 0);
	layout.counter_count = layout.address + 2 * pointer;
	layout.bitmap_size = layout.counter_count + sizeof(guint32) + (module->version >= 10 ? 8 : 4);
	return layout;
}

// The records have been taken as a whole, so their fields need no more checks.
static inline Cursor field_at(const Reader *reader, guint64 record, size_t offset)
{
	const guint8 *at = reader->module.records.at + record * reader->module.record_size + offset;
	return (Cursor){ .at = at, .end = at + sizeof(guint64), .swapped = reader->module.records.swapped };
}

#define FIELD(bits, reader, record, offset) cursor_u##bits((Cursor[]){ field_at(reader, record, offset) })

static inline guint64 pointer_at(const Reader *reader, guint64 record, size_t offset)
{
	return reader->module.pointer_size == 8 ? FIELD(64, reader, record, offset) : FIELD(32, reader, record, offset);
}

// Windows keeps only 32 bits of these, and no section is larger.
static inline guint32 offset_into(const Reader *reader, guint64 record, size_t field, guint64 delta)
{
	return (guint32)(pointer_at(reader, record, field) - delta +
			 (reader->relative ? record * reader->module.record_size : 0));
}

// A byte of 0 means covered.
static const guint8 *widen_coverage(Batch *batch, const guint8 *bytes, guint32 count)
{
	guint64 *counters = arena_allocate(&batch->arena, count * sizeof(guint64));
	for (guint32 i = 0; i < count; i++)
		counters[i] = bytes[i] == 0;
	return (const guint8 *)counters;
}

static bool read_counters(const Reader *reader, guint64 record, Entry *entry)
{
	const RawModule *module = &reader->module;
	guint64 size = module->flags & FLAG_BYTE_COVERAGE ? 1 : sizeof(guint64);
	guint64 offset = offset_into(reader, record, COUNTERS_FIELD, module->counters_delta);
	guint64 count = FIELD(32, reader, record, reader->layout.counter_count);
	guint64 timestamp_size = module->flags & FLAG_TEMPORAL ? TIMESTAMP_SIZE : 0;
	if (count == 0 || count * size < timestamp_size || offset + count * size > cursor_left(&module->counters))
		return false;
	if (timestamp_size) {
		Cursor timestamp = module->counters;
		cursor_bytes(&timestamp, offset);
		FirstCall call = { cursor_u64(&timestamp), entry->name_hash };
		if (call.time != 0 && call.time != G_MAXUINT64)
			g_array_append_val(reader->first_calls, call);
	}
	// Windows leaves the counters unaligned in their section, which hides a huge one from the scan of the whole.
	reader->batch->has_huge_counter |= offset % size != 0;
	entry->counter_count = (guint32)(count - timestamp_size / size);
	entry->counters = reader->counters + offset + timestamp_size;
	if (size == 1)
		entry->counters = widen_coverage(reader->batch, entry->counters, entry->counter_count);
	return true;
}

static bool read_record(const Reader *reader, guint64 record, Entry *entry)
{
	const RawModule *module = &reader->module;
	entry->name_hash = FIELD(64, reader, record, 0);
	entry->structure_hash = FIELD(64, reader, record, sizeof(guint64));
	for (unsigned kind = 0; kind < module->kind_count; kind++)
		entry->site_counts[kind] = FIELD(
			16, reader, record, reader->layout.counter_count + sizeof(guint32) + kind * sizeof(guint16));
	entry->bitmap_size = module->version >= 9 ? FIELD(32, reader, record, reader->layout.bitmap_size) : 0;
	if (entry->bitmap_size > 0) {
		Cursor bitmap = module->bitmap;
		cursor_bytes(&bitmap, offset_into(reader, record, reader->layout.bitmap, module->bitmap_delta));
		entry->bitmap = cursor_bytes(&bitmap, entry->bitmap_size);
	}
	return (entry->bitmap_size == 0 || entry->bitmap) && read_counters(reader, record, entry);
}

// In continuous mode the counters are mapped onto the file, and no values are written although there are sites.
static bool has_values(Cursor file)
{
	file.swapped = false;
	guint64 next = cursor_u64(&file);
	return file.broken ? cursor_left(&file) > 0 : next != 0 && !raw_is_magic(next);
}

static bool read_values(Batch *batch, Entry *entry, Cursor *file)
{
	guint32 sites[VALUE_KIND_COUNT];
	memcpy(sites, entry->site_counts, sizeof sites);
	return values_read(batch, entry, file) && memcmp(sites, entry->site_counts, sizeof sites) == 0;
}

static bool read_records(const Reader *reader, Cursor *file, GError **error)
{
	Batch *batch = reader->batch;
	bool with_values = has_values(*file);
	batch_reserve(batch, reader->module.record_count);
	for (guint64 record = 0; record < reader->module.record_count; record++) {
		Entry *entry = batch_add(batch);
		if (!read_record(reader, record, entry))
			return cursor_fail(&reader->module.records, batch->path,
					   "a function's counters lie outside their section", error);
		bool has_sites = entry->site_counts[VALUE_CALL_TARGET] | entry->site_counts[VALUE_MEMORY_SIZE] |
				 entry->site_counts[VALUE_VTABLE];
		if (has_sites && with_values && !read_values(batch, entry, file))
			return cursor_fail(file, batch->path, "its value profiles are cut short", error);
	}
	return true;
}

// Several addresses may lie in one vtable.
static guint64 vtable_at(const RawModule *module, guint64 address)
{
	for (Cursor vtables = module->vtables; cursor_left(&vtables) > 0;) {
		Cursor vtable = cursor_take(&vtables, 1, module->pointer_size == 8 ? 24 : 16);
		guint64 name = cursor_u64(&vtable);
		guint64 start = module->pointer_size == 8 ? cursor_u64(&vtable) : cursor_u32(&vtable);
		if (address - start < cursor_u32(&vtable))
			return name;
	}
	return 0;
}

// Targets are recorded by address, and kept by the hash of their name. They are far fewer than the functions, so
// it is they that go into a map.
static void name_targets(const Reader *reader, Entry *entries, guint first_value)
{
	static const guint64 unknown = 0;
	Batch *batch = reader->batch;
	ValueCount *values = &g_array_index(batch->values, ValueCount, first_value);
	guint count = batch->values->len - first_value;
	g_auto(HashMap) names = { 0 };
	// A sparse map turns most of the functions away at the first slot.
	hash_map_reserve(&names, 256);
	for (const ValueCount *value = values; value < values + count; value++) {
		if (value->kind == VALUE_CALL_TARGET)
			hash_map_set(&names, value->value, (void *)&unknown);
		else if (value->kind == VALUE_VTABLE && !hash_map_get(&names, value->value))
			hash_map_set(&names, value->value,
				     arena_copy(&batch->arena, &(guint64){ vtable_at(&reader->module, value->value) },
						sizeof(guint64)));
	}
	for (guint64 record = 0; names.count > 0 && record < reader->module.record_count; record++) {
		guint64 address = pointer_at(reader, record, reader->layout.address);
		HashSlot *slot = hash_map_slot(&names, address);
		// Of functions that the linker has folded into one, LLVM takes the least hash.
		if (address && slot->value &&
		    (slot->value == &unknown || entries[record].name_hash < *(const guint64 *)slot->value))
			slot->value = &entries[record].name_hash;
	}
	for (ValueCount *value = values; value < values + count; value++)
		if (value->kind != VALUE_MEMORY_SIZE)
			value->value = *(const guint64 *)hash_map_get(&names, value->value);
	for (const Entry *entry = entries; count > 0; count -= entry->value_count, values += entry++->value_count)
		if (entry->value_count > 1)
			values_rank_repeats(values, entry->value_count);
}

// Some files of version 7 have the relative pointers of version 8.
static bool has_relative_pointers(Reader *reader)
{
	if (reader->module.version != 7)
		return reader->module.version > 7;
	reader->relative = false;
	for (guint64 record = 0; record < reader->module.record_count; record++)
		if (offset_into(reader, record, COUNTERS_FIELD, reader->module.counters_delta) >=
		    cursor_left(&reader->module.counters))
			return true;
	return false;
}

static bool note_identity(Batch *batch, const RawModule *module, GError **error)
{
	Identity *identity = &batch->identity;
	g_autofree char *earlier = flags_describe(identity->flags);
	g_autofree char *later = flags_describe(module->flags);
	if (identity->version && (identity->flags ^ module->flags) & FLAGS_OF_KIND)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s holds profiles of two kinds, (%s) and (%s). Instrument all its binaries alike",
			    batch->path, earlier, later);
	*identity =
		(Identity){ FORM_RAW, MAX(identity->version, module->version), identity->flags | module->flags, false };
	return true;
}

static bool read_module(Reader *reader, Cursor *file, GError **error)
{
	Batch *batch = reader->batch;
	RawModule *module = &reader->module;
	if (!raw_read_header(file, batch->path, module, error) || !note_identity(batch, module, error))
		return false;
	if (!batch_read_binary_ids(batch, module->binary_ids))
		return cursor_fail(&module->binary_ids, batch->path, "its binary ids are cut short", error);
	g_array_append_val(batch->name_sections, module->names);
	g_array_append_val(batch->vtable_sections, module->vtable_names);
	reader->layout = layout_of(module);
	reader->relative = has_relative_pointers(reader);
	Cursor counters = module->counters;
	reader->counters = module->flags & FLAG_BYTE_COVERAGE
				   ? counters.at
				   : batch_take_counters(batch, &counters, cursor_left(&counters) / sizeof(guint64));
	size_t first_entry = batch->entry_count;
	guint first_value = batch->values->len;
	if (!read_records(reader, file, error))
		return false;
	if (batch->values->len > first_value)
		name_targets(reader, batch->entries + first_entry, first_value);
	return true;
}

static int compare_first_calls(const void *a, const void *b)
{
	const FirstCall *x = a;
	const FirstCall *y = b;
	return x->time != y->time ? (x->time > y->time) - (x->time < y->time)
				  : (x->name_hash > y->name_hash) - (x->name_hash < y->name_hash);
}

bool raw_read(Batch *batch, Cursor file, GError **error)
{
	g_autoptr(GArray) first_calls = g_array_new(FALSE, FALSE, sizeof(FirstCall));
	Reader reader = { .batch = batch, .first_calls = first_calls };
	while (cursor_left(&file) > 0) {
		if (!read_module(&reader, &file, error))
			return false;
		while (cursor_left(&file) > 0 && *file.at == 0)
			file.at++;
	}
	if (first_calls->len == 0)
		return true;
	g_array_sort(first_calls, compare_first_calls);
	TemporalTrace *trace = temporal_trace_new(1);
	for (guint i = 0; i < first_calls->len; i++)
		g_array_append_val(trace->functions, g_array_index(first_calls, FirstCall, i).name_hash);
	g_ptr_array_add(batch->traces, trace);
	batch->traces_seen = 1;
	return true;
}

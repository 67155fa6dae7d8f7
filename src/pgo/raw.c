#include "pgo/raw.h"

#include "base/cursor.h"
#include "base/files.h"
#include "pgo/values.h"

#include <libdeflate.h>

#define RAW_MAGIC_64 G_GUINT64_CONSTANT(0xff6c70726f667281)
#define RAW_MAGIC_32 G_GUINT64_CONSTANT(0xff6c70726f665281)

enum {
	FIRST_VERSION = 8,
	LAST_VERSION = 10,
	NAME_SEPARATOR = 1,
	// No zlib stream expands further.
	MAX_INFLATION = 1032,
};

// The profile of one executable or shared library. A file holds one or more.
typedef struct {
	const char *path;
	guint64 version;
	guint64 flags;
	unsigned pointer_size;
	guint64 record_count;
	guint64 record_size;
	guint64 kind_count;
	guint64 counters_delta;
	Cursor records;
	Cursor counters;
	Cursor names;
} Module;

typedef struct {
	RecordShape shape;
	guint64 counters_offset;
	guint64 address;
} RawRecord;

static guint64 read_pointer(const Module *module, Cursor *cursor)
{
	return module->pointer_size == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
}

static guint64 u64_since(const Module *module, Cursor *cursor, guint64 version)
{
	return module->version >= version ? cursor_u64(cursor) : 0;
}

static bool read_identity(Module *module, Cursor *cursor, GError **error)
{
	guint64 magic = cursor_u64(cursor);
	if (magic != RAW_MAGIC_64 && magic != RAW_MAGIC_32)
		return cursor_fail(cursor, module->path, "it does not start like a raw profile", error);
	module->pointer_size = magic == RAW_MAGIC_64 ? 8 : 4;
	guint64 word = cursor_u64(cursor);
	module->version = word & PROFILE_VERSION_MASK;
	module->flags = word & ~PROFILE_VERSION_MASK;
	if (module->version < FIRST_VERSION || module->version > LAST_VERSION)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s is a raw profile of version %" G_GUINT64_FORMAT
			    "; rehone reads %d to %d (clang 14 to 22)",
			    path_for_user(module->path), module->version, FIRST_VERSION, LAST_VERSION);
	if (module->flags != PROFILE_FLAG_IR)
		return fail(
			error, REHONE_ERROR_INPUT,
			"%s is not from plain -fprofile-generate. Remove the build's own profiling and coverage flags",
			path_for_user(module->path));
	return true;
}

// Leaves @cursor at the value data.
static bool read_sections(Module *module, Cursor *cursor, GError **error)
{
	guint64 binary_ids_size = cursor_u64(cursor);
	module->record_count = cursor_u64(cursor);
	guint64 padding_before_counters = cursor_u64(cursor);
	guint64 counter_count = cursor_u64(cursor);
	guint64 padding_after_counters = cursor_u64(cursor);
	guint64 bitmap_size = u64_since(module, cursor, 9);
	guint64 padding_after_bitmap = u64_since(module, cursor, 9);
	guint64 names_size = cursor_u64(cursor);
	module->counters_delta = cursor_u64(cursor);
	u64_since(module, cursor, 9); // Where the bitmap was in memory.
	cursor_u64(cursor); // Where the names were.
	guint64 vtable_count = u64_since(module, cursor, 10);
	guint64 vtable_names_size = u64_since(module, cursor, 10);
	module->kind_count = cursor_u64(cursor) + 1;
	bool wide = module->pointer_size == 8;
	module->record_size = module->version >= 9 ? (wide ? 64 : 48) : (wide ? 48 : 40);

	cursor_bytes(cursor, binary_ids_size);
	module->records = cursor_take(cursor, module->record_count, module->record_size);
	cursor_bytes(cursor, padding_before_counters);
	module->counters = cursor_take(cursor, counter_count, sizeof(guint64));
	cursor_bytes(cursor, padding_after_counters);
	cursor_bytes(cursor, bitmap_size);
	cursor_bytes(cursor, padding_after_bitmap);
	module->names = cursor_take(cursor, names_size, 1);
	cursor_bytes(cursor, padding8(names_size));
	cursor_take(cursor, vtable_count, wide ? 24 : 16);
	cursor_bytes(cursor, vtable_names_size);
	cursor_bytes(cursor, padding8(vtable_names_size));
	if (module->kind_count > VALUE_KIND_COUNT)
		return cursor_fail(cursor, module->path, "it has more kinds of value than its version allows", error);
	return !cursor->broken || cursor_fail(cursor, module->path, "it is cut short", error);
}

static void add_names(GHashTable *names, const char *chunk, size_t size)
{
	for (const char *name = chunk, *end; name < chunk + size; name = end + 1) {
		end = memchr(name, NAME_SEPARATOR, (size_t)(chunk + size - name));
		end = end ? end : chunk + size;
		guint64 hash = profile_name_hash(name, (size_t)(end - name));
		g_hash_table_insert(names, g_memdup2(&hash, sizeof hash), g_strndup(name, (size_t)(end - name)));
	}
}

static char *inflate(const guint8 *packed, size_t packed_size, size_t size)
{
	if (size / MAX_INFLATION > packed_size)
		return NULL;
	g_autofree char *plain = g_malloc(size + 1);
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool inflated =
		libdeflate_zlib_decompress(inflater, packed, packed_size, plain, size, NULL) == LIBDEFLATE_SUCCESS;
	libdeflate_free_decompressor(inflater);
	return inflated ? g_steal_pointer(&plain) : NULL;
}

// Names by their hash.
static GHashTable *read_names(const Module *module, GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
	for (Cursor cursor = module->names; cursor_left(&cursor) > 0;) {
		guint64 size = cursor_uleb128(&cursor);
		// Linkers pad between chunks with zeros.
		if (size == 0 && !cursor.broken)
			continue;
		guint64 packed_size = cursor_uleb128(&cursor);
		const guint8 *chunk = cursor_bytes(&cursor, packed_size ? packed_size : size);
		g_autofree char *plain = chunk && packed_size ? inflate(chunk, packed_size, size) : NULL;
		if (!chunk || (packed_size && !plain)) {
			cursor_fail(&cursor, module->path, "its function names cannot be read", error);
			return NULL;
		}
		add_names(names, plain ? plain : (const char *)chunk, size);
	}
	return g_steal_pointer(&names);
}

static RawRecord read_record(const Module *module, guint64 index)
{
	Cursor cursor = module->records;
	cursor_take(&cursor, index, module->record_size);
	RawRecord record = { 0 };
	record.shape.name_hash = cursor_u64(&cursor);
	record.shape.structure_hash = cursor_u64(&cursor);
	// The pointer is relative to the record itself.
	record.counters_offset = read_pointer(module, &cursor) - (module->counters_delta - index * module->record_size);
	if (module->pointer_size == 4)
		record.counters_offset &= G_MAXUINT32;
	if (module->version >= 9)
		read_pointer(module, &cursor); // Its bitmap.
	record.address = read_pointer(module, &cursor);
	read_pointer(module, &cursor); // Its values, in memory.
	record.shape.counter_count = cursor_u32(&cursor);
	for (guint64 kind = 0; kind < module->kind_count; kind++)
		record.shape.site_counts[kind] = cursor_u16(&cursor);
	return record;
}

// Call targets are recorded by address, and stored by the hash of their name.
static guint64 name_at_address(guint64 address, void *records_by_address)
{
	const RawRecord *callee = g_hash_table_lookup(records_by_address, &address);
	return callee ? callee->shape.name_hash : 0;
}

static bool has_sites(const RecordShape *shape)
{
	return shape->site_counts[VALUE_CALL_TARGET] || shape->site_counts[VALUE_MEMORY_SIZE] ||
	       shape->site_counts[VALUE_VTABLE];
}

static bool add_module(Profile *profile, const Module *module, Cursor *values, guint64 weight, GError **error)
{
	g_autoptr(GHashTable) names = read_names(module, error);
	if (!names)
		return false;
	g_autofree RawRecord *records = g_new(RawRecord, module->record_count);
	g_autoptr(GHashTable) by_address = g_hash_table_new(g_int64_hash, g_int64_equal);
	for (guint64 i = 0; i < module->record_count; i++) {
		records[i] = read_record(module, i);
		if (records[i].address)
			g_hash_table_insert(by_address, &records[i].address, &records[i]);
	}

	for (RawRecord *raw = records; raw < records + module->record_count; raw++) {
		Cursor all_counters = module->counters;
		cursor_bytes(&all_counters, raw->counters_offset);
		Cursor counters = cursor_take(&all_counters, raw->shape.counter_count, sizeof(guint64));
		raw->shape.name = g_hash_table_lookup(names, &raw->shape.name_hash);
		if (counters.broken || raw->shape.counter_count == 0 || !raw->shape.name)
			return cursor_fail(&module->records, module->path, "a function has no name or no counters",
					   error);
		Record *record = profile_record(profile, &raw->shape, module->path, error);
		if (!record)
			return false;
		for (guint32 i = 0; i < raw->shape.counter_count; i++)
			record->counters[i] = count_add(record->counters[i], cursor_u64(&counters), weight);
		if (has_sites(&raw->shape) && !values_read(record, values, weight, name_at_address, by_address))
			return cursor_fail(values, module->path, "its value profiles are cut short", error);
	}
	profile->flags |= module->flags;
	return true;
}

bool raw_add_file(Profile *profile, const char *path, guint64 weight, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	if (!bytes)
		return false;
	Cursor cursor = cursor_over(bytes);
	do {
		Module module = { .path = path };
		if (!read_identity(&module, &cursor, error) || !read_sections(&module, &cursor, error) ||
		    !add_module(profile, &module, &cursor, weight, error))
			return false;
		while (cursor_left(&cursor) > 0 && *cursor.at == 0)
			cursor.at++;
	} while (cursor_left(&cursor) > 0);
	return true;
}

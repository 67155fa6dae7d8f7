#include "pgo/raw.h"

enum {
	OLDEST_VERSION = 4,
	NEWEST_VERSION = 11,
};

typedef struct {
	guint64 binary_ids_size;
	guint64 padding_before_counters;
	guint64 counter_count;
	guint64 padding_after_counters;
	guint64 bitmap_size;
	guint64 padding_after_bitmap;
	guint64 uniform_counter_count;
	guint64 padding_after_uniform_counters;
	guint64 names_size;
	guint64 vtable_count;
	guint64 vtable_names_size;
	guint64 last_value_kind;
} Sizes;

bool raw_is_magic(guint64 word)
{
	return word == RAW_MAGIC_64 || word == RAW_MAGIC_32 || word == __builtin_bswap64(RAW_MAGIC_64) ||
	       word == __builtin_bswap64(RAW_MAGIC_32);
}

static bool read_identity(Cursor *file, const char *path, RawModule *module, GError **error)
{
	file->swapped = false;
	guint64 magic = cursor_u64(file);
	if (!raw_is_magic(magic))
		return cursor_fail(file, path, "what follows a profile is not another", error);
	file->swapped = magic != RAW_MAGIC_64 && magic != RAW_MAGIC_32;
	module->pointer_size = (file->swapped ? __builtin_bswap64(magic) : magic) == RAW_MAGIC_64 ? 8 : 4;
	guint64 word = cursor_u64(file);
	module->version = (unsigned)(word & VERSION_MASK);
	module->flags = word & ~VERSION_MASK;
	if (file->broken)
		return cursor_fail(file, path, "it is cut short", error);
	if (module->version < OLDEST_VERSION || module->version > NEWEST_VERSION)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s is a raw profile of version %u, and rehone reads versions %d to %d. %s", path,
			    module->version, OLDEST_VERSION, NEWEST_VERSION,
			    module->version > NEWEST_VERSION ? "Upgrade rehone"
							     : "Use the llvm-profdata of its compiler");
	return flags_check(module->flags, path, error);
}

static Sizes read_sizes(Cursor *file, RawModule *module)
{
	Sizes sizes = { 0 };
	guint64 unused;
	// In the order of the header, each with the versions that have it.
	const struct {
		guint64 *field;
		unsigned since;
		unsigned until;
	} fields[] = {
		{ &sizes.binary_ids_size, 7, NEWEST_VERSION },
		{ &module->record_count, 4, NEWEST_VERSION },
		{ &sizes.padding_before_counters, 5, NEWEST_VERSION },
		{ &sizes.counter_count, 4, NEWEST_VERSION },
		{ &sizes.padding_after_counters, 5, NEWEST_VERSION },
		{ &sizes.bitmap_size, 9, NEWEST_VERSION },
		{ &sizes.padding_after_bitmap, 9, NEWEST_VERSION },
		{ &sizes.uniform_counter_count, 11, NEWEST_VERSION },
		{ &sizes.padding_after_uniform_counters, 11, NEWEST_VERSION },
		{ &unused, 11, NEWEST_VERSION }, // Where those were in memory.
		{ &sizes.names_size, 4, NEWEST_VERSION },
		{ &module->counters_delta, 4, NEWEST_VERSION },
		{ &module->bitmap_delta, 9, NEWEST_VERSION },
		{ &unused, 4, NEWEST_VERSION }, // Where the names were.
		{ &sizes.vtable_count, 10, NEWEST_VERSION },
		{ &sizes.vtable_names_size, 10, NEWEST_VERSION },
		{ &sizes.last_value_kind, 4, NEWEST_VERSION },
		{ &sizes.binary_ids_size, 6, 6 },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		if (module->version >= fields[i].since && module->version <= fields[i].until)
			*fields[i].field = cursor_u64(file);
	return sizes;
}

static Cursor take_padded(Cursor *file, guint64 count, guint64 size)
{
	Cursor section = cursor_take(file, count, size);
	cursor_bytes(file, padding8(cursor_left(&section)));
	return section;
}

bool raw_read_header(Cursor *file, const char *path, RawModule *module, GError **error)
{
	*module = (RawModule){ 0 };
	if (!read_identity(file, path, module, error))
		return false;
	Sizes sizes = read_sizes(file, module);
	bool wide = module->pointer_size == 8;
	module->record_size = module->version >= 11  ? (wide ? 72 : 56)
			      : module->version >= 9 ? (wide ? 64 : 48)
						     : (wide ? 48 : 40);
	module->kind_count = (unsigned)MIN(sizes.last_value_kind, VALUE_KIND_COUNT) + 1;
	if (module->kind_count > (module->version >= 10 ? VALUE_KIND_COUNT : VALUE_VTABLE))
		return cursor_fail(file, path, "it has more kinds of value than its version allows", error);
	if (sizes.uniform_counter_count > 0)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s is a GPU profile with uniform counters, which rehone does not handle", path);

	module->binary_ids = cursor_take(file, sizes.binary_ids_size, 1);
	module->records = cursor_take(file, module->record_count, module->record_size);
	cursor_bytes(file, sizes.padding_before_counters);
	module->counters =
		cursor_take(file, sizes.counter_count, module->flags & FLAG_BYTE_COVERAGE ? 1 : sizeof(guint64));
	cursor_bytes(file, sizes.padding_after_counters);
	module->bitmap = cursor_take(file, sizes.bitmap_size, 1);
	cursor_bytes(file, sizes.padding_after_bitmap);
	cursor_bytes(file, sizes.padding_after_uniform_counters);
	module->names = take_padded(file, sizes.names_size, 1);
	module->vtables = take_padded(file, sizes.vtable_count, wide ? 24 : 16);
	module->vtable_names = take_padded(file, sizes.vtable_names_size, 1);
	if (file->broken)
		return cursor_fail(file, path, "it is cut short: its header describes more than it holds", error);
	return module->record_count > 0 || sizes.counter_count == 0 || flags_check(FLAG_CORRELATED, path, error);
}

#include "pgo/indexed.h"

#include "base/files.h"
#include "pgo/values.h"

typedef struct {
	Profile *profile;
	const char *path;
	guint64 version;
} Reader;

// One name has a record for each structure hash.
static bool add_records(const Reader *reader, RecordShape named, Cursor *data, GError **error)
{
	while (cursor_left(data) > 0) {
		RecordShape shape = named;
		shape.structure_hash = cursor_u64(data);
		Cursor counters = cursor_take(data, cursor_u64(data), sizeof(guint64));
		shape.counter_count = (guint32)(cursor_left(&counters) / sizeof(guint64));
		if (reader->version >= INDEXED_BITMAPS)
			cursor_take(data, cursor_u64(data), sizeof(guint64));
		if (!values_read_shape(*data, &shape))
			return cursor_fail(data, reader->path, "a function's record is cut short", error);
		Record *record = profile_record(reader->profile, &shape, reader->path, error);
		if (!record)
			return false;
		for (guint32 i = 0; i < shape.counter_count; i++)
			record->counters[i] = count_add(record->counters[i], cursor_u64(&counters), 1);
		if (!values_read(record, data, 1, NULL, NULL))
			return cursor_fail(data, reader->path, "a function has two sets of values of one kind", error);
	}
	return true;
}

static bool add_bucket(const Reader *reader, Cursor *bucket, GError **error)
{
	for (guint16 items = cursor_u16(bucket); items > 0 && !bucket->broken; items--) {
		guint64 name_hash = cursor_u64(bucket);
		guint64 name_size = cursor_u64(bucket);
		guint64 data_size = cursor_u64(bucket);
		const guint8 *name_bytes = cursor_bytes(bucket, name_size);
		Cursor data = cursor_take(bucket, data_size, 1);
		g_autofree char *name = bucket->broken ? NULL : g_strndup((const char *)name_bytes, name_size);
		if (name && !add_records(reader, (RecordShape){ .name_hash = name_hash, .name = name }, &data, error))
			return false;
	}
	return !bucket->broken || cursor_fail(bucket, reader->path, "it is cut short", error);
}

bool indexed_add_file(Profile *profile, const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	if (!bytes)
		return false;
	Cursor file = cursor_over(bytes);
	if (cursor_u64(&file) != INDEXED_MAGIC)
		return cursor_fail(&file, path, "it does not start like an indexed profile", error);
	guint64 word = cursor_u64(&file);
	Reader reader = { profile, path, word & PROFILE_VERSION_MASK };
	if (reader.version < INDEXED_FIRST_VERSION || reader.version > INDEXED_LAST_VERSION)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s is an indexed profile of version %" G_GUINT64_FORMAT "; rehone reads %d to %d",
			    path_for_user(path), reader.version, INDEXED_FIRST_VERSION, INDEXED_LAST_VERSION);
	profile->flags |= word & ~PROFILE_VERSION_MASK;

	cursor_take(&file, 2, sizeof(guint64)); // Unused, and the kind of hash.
	cursor_seek(&file, cursor_u64(&file));
	guint64 bucket_count = cursor_u64(&file);
	cursor_u64(&file); // The number of names.
	Cursor offsets = cursor_take(&file, bucket_count, sizeof(guint64));
	if (file.broken)
		return cursor_fail(&file, path, "it is cut short", error);
	while (cursor_left(&offsets) > 0) {
		guint64 offset = cursor_u64(&offsets);
		cursor_seek(&file, offset);
		if (offset && !add_bucket(&reader, &file, error))
			return false;
	}
	return true;
}

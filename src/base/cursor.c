#include "base/cursor.h"

#include "base/files.h"

Cursor cursor_over(GBytes *bytes)
{
	size_t size;
	const guint8 *data = g_bytes_get_data(bytes, &size);
	if (!data)
		data = (const guint8 *)"";
	return (Cursor){ .start = data, .at = data, .end = data + size };
}

Cursor cursor_take(Cursor *cursor, guint64 count, guint64 size)
{
	Cursor part = *cursor;
	guint64 total;
	cursor_bytes(cursor, g_uint64_checked_mul(&total, count, size) ? total : G_MAXUINT64);
	part.end = cursor->at;
	part.broken = cursor->broken;
	return part;
}

void cursor_seek(Cursor *cursor, guint64 offset)
{
	cursor->at = cursor->start;
	cursor_bytes(cursor, offset);
}

guint64 cursor_uleb128(Cursor *cursor)
{
	guint64 value = 0;
	for (unsigned shift = 0; shift < 64; shift += 7) {
		guint8 byte = cursor_u8(cursor);
		value |= (guint64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cursor->broken = true;
	return 0;
}

const char *cursor_text(Cursor *cursor)
{
	const guint8 *text = cursor_bytes(cursor, strnlen((const char *)cursor->at, cursor_left(cursor)) + 1);
	return text ? (const char *)text : "";
}

char *cursor_dup_text(Cursor cursor)
{
	return g_strndup((const char *)cursor.at, strnlen((const char *)cursor.at, cursor_left(&cursor)));
}

bool cursor_fail(const Cursor *cursor, const char *path, const char *what, GError **error)
{
	return fail(error, REHONE_ERROR_INPUT, "%s is damaged at byte %zu: %s", path_for_user(path),
		    cursor_offset(cursor), what);
}

// All binary parsing goes through this cursor. A read past the end yields zeros and marks the cursor as broken,
// so a parser checks once after a run of reads.
#pragma once

#include "base/error.h"

#include <string.h>

typedef struct {
	const guint8 *start; // Of the file, for offsets.
	const guint8 *at;
	const guint8 *end;
	bool swapped; // The file's byte order is not ours.
	bool broken;
} Cursor;

Cursor cursor_over(GBytes *bytes);
// Takes @count items of @size bytes as a cursor of their own.
Cursor cursor_take(Cursor *cursor, guint64 count, guint64 size);
void cursor_seek(Cursor *cursor, guint64 offset);
guint64 cursor_uleb128(Cursor *cursor);
// Steps over a string and its NUL, and returns it; or "" if there is no NUL.
const char *cursor_text(Cursor *cursor);
// All that is left, up to the first NUL.
char *cursor_dup_text(Cursor cursor);
// Fails with "@path is damaged at byte N: @what".
bool cursor_fail(const Cursor *cursor, const char *path, const char *what, GError **error);

static inline size_t cursor_left(const Cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

static inline size_t cursor_offset(const Cursor *cursor)
{
	return (size_t)(cursor->at - cursor->start);
}

// Steps over @size bytes and returns them, or NULL if there are not so many.
static inline const guint8 *cursor_bytes(Cursor *cursor, guint64 size)
{
	if (G_UNLIKELY(cursor->broken || size > cursor_left(cursor))) {
		cursor->broken = true;
		return NULL;
	}
	cursor->at += size;
	return cursor->at - size;
}

static inline void cursor_copy(Cursor *cursor, void *to, size_t size)
{
	const guint8 *from = cursor_bytes(cursor, size);
	if (from)
		memcpy(to, from, size);
}

static inline guint8 cursor_u8(Cursor *cursor)
{
	guint8 value = 0;
	cursor_copy(cursor, &value, sizeof value);
	return value;
}

static inline guint16 cursor_u16(Cursor *cursor)
{
	guint16 value = 0;
	cursor_copy(cursor, &value, sizeof value);
	return cursor->swapped ? __builtin_bswap16(value) : value;
}

static inline guint32 cursor_u32(Cursor *cursor)
{
	guint32 value = 0;
	cursor_copy(cursor, &value, sizeof value);
	return cursor->swapped ? __builtin_bswap32(value) : value;
}

static inline guint64 cursor_u64(Cursor *cursor)
{
	guint64 value = 0;
	cursor_copy(cursor, &value, sizeof value);
	return cursor->swapped ? __builtin_bswap64(value) : value;
}

// The bytes that round @size up to a multiple of 8.
static inline guint64 padding8(guint64 size)
{
	return -size % 8;
}

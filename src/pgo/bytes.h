// Little-endian output.
#pragma once

#include "base/cursor.h"

static inline void put_bytes(GByteArray *file, const void *data, size_t size)
{
	g_byte_array_append(file, data, (guint)size);
}

static inline void put_u16(GByteArray *file, guint16 value)
{
	put_bytes(file, &(guint16){ GUINT16_TO_LE(value) }, sizeof value);
}

static inline void put_u32(GByteArray *file, guint32 value)
{
	put_bytes(file, &(guint32){ GUINT32_TO_LE(value) }, sizeof value);
}

static inline void put_u64(GByteArray *file, guint64 value)
{
	put_bytes(file, &(guint64){ GUINT64_TO_LE(value) }, sizeof value);
}

static inline void put_words(GByteArray *file, const guint64 *words, size_t count)
{
	if (G_BYTE_ORDER == G_LITTLE_ENDIAN && count > 0)
		put_bytes(file, words, count * sizeof *words);
	for (size_t i = 0; G_BYTE_ORDER != G_LITTLE_ENDIAN && i < count; i++)
		put_u64(file, words[i]);
}

// Pads what began at @start to a multiple of 8.
static inline void put_padding(GByteArray *file, size_t start)
{
	put_bytes(file, &(guint64){ 0 }, padding8(file->len - start));
}

static inline void patch_u32(GByteArray *file, size_t at, guint32 value)
{
	memcpy(file->data + at, &(guint32){ GUINT32_TO_LE(value) }, sizeof value);
}

static inline void patch_u64(GByteArray *file, size_t at, guint64 value)
{
	memcpy(file->data + at, &(guint64){ GUINT64_TO_LE(value) }, sizeof value);
}

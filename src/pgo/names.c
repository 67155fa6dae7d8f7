#include "pgo/names.h"

#include "pgo/bytes.h"

#include <libdeflate.h>

#define SEPARATOR "\x01"

enum {
	// No zlib stream expands further.
	MAX_INFLATION = 1032,
};

static char *inflate(Arena *arena, const guint8 *packed, size_t packed_size, size_t size)
{
	if (size / MAX_INFLATION > packed_size)
		return NULL;
	char *plain = arena_allocate(arena, size + 1);
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool inflated =
		libdeflate_zlib_decompress(inflater, packed, packed_size, plain, size, NULL) == LIBDEFLATE_SUCCESS;
	libdeflate_free_decompressor(inflater);
	return inflated ? plain : NULL;
}

bool names_read(Cursor section, Arena *arena, NameVisitor *visit, void *context)
{
	while (cursor_left(&section) > 0) {
		guint64 size = cursor_uleb128(&section);
		// Linkers pad between chunks with zeros.
		if (size == 0 && !section.broken)
			continue;
		guint64 packed_size = cursor_uleb128(&section);
		const guint8 *chunk = cursor_bytes(&section, packed_size ? packed_size : size);
		char *plain = !chunk	    ? NULL
			      : packed_size ? inflate(arena, chunk, packed_size, size)
					    : arena_copy(arena, chunk, size);
		if (!plain)
			return false;
		for (char *name = plain, *end; name < plain + size; name = end + 1) {
			end = memchr(name, SEPARATOR[0], (size_t)(plain + size - name));
			end = end ? end : plain + size;
			*end = '\0';
			visit(name, (size_t)(end - name), context);
		}
	}
	return true;
}

void names_write(const Strings *names, GByteArray *file)
{
	g_autofree char *joined = strings_join(names, SEPARATOR);
	size_t size = strlen(joined);
	for (size_t rest = size; rest > 0; rest >>= 7)
		put_bytes(file, &(guint8){ (guint8)((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0)) }, 1);
	// Its compressed size, which says that it is not.
	put_bytes(file, "", size > 0);
	put_bytes(file, joined, size);
}

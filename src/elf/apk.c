#include "elf/apk.h"

#include "base/cursor.h"

enum {
	END_RECORD_SIZE = 22,
	LONGEST_COMMENT = 65535,
	DIRECTORY_ENTRY = 0x02014b50,
};

typedef struct {
	Cursor directory; // At the next entry.
	Cursor name;
	guint64 start;
	guint64 size; // 0 if it is compressed.
} Member;

static Member before_first(GBytes *apk)
{
	Cursor file = cursor_over(apk);
	file.swapped = G_BYTE_ORDER == G_BIG_ENDIAN;
	size_t size = cursor_left(&file);
	for (size_t back = END_RECORD_SIZE; back <= MIN(size, END_RECORD_SIZE + LONGEST_COMMENT); back++) {
		if (memcmp(file.end - back, "PK\5\6", 4) == 0) {
			cursor_seek(&file, size - back + 16);
			cursor_seek(&file, cursor_u32(&file));
			break;
		}
	}
	return (Member){ .directory = file };
}

static bool next_member(Member *member)
{
	Cursor *entry = &member->directory;
	if (cursor_u32(entry) != DIRECTORY_ENTRY)
		return false;
	cursor_bytes(entry, 6);
	bool compressed = cursor_u16(entry) != 0;
	cursor_bytes(entry, 12);
	guint32 size = cursor_u32(entry);
	guint16 name_length = cursor_u16(entry);
	guint64 trailing = cursor_u16(entry);
	trailing += cursor_u16(entry);
	cursor_bytes(entry, 8);
	// The local header has a name and padding of its own.
	Cursor local = *entry;
	cursor_seek(&local, (guint64)cursor_u32(entry) + 26);
	guint64 skipped = cursor_u16(&local);
	skipped += cursor_u16(&local);
	cursor_bytes(&local, skipped);
	member->start = cursor_offset(&local);
	member->size = compressed || !cursor_bytes(&local, size) ? 0 : size;
	member->name = cursor_take(entry, name_length, 1);
	return cursor_bytes(entry, trailing) != NULL;
}

char *apk_member_at(GBytes *apk, guint64 offset, guint64 *start)
{
	for (Member member = before_first(apk); next_member(&member);) {
		if (offset - member.start < member.size) {
			*start = member.start;
			return g_strndup((const char *)member.name.at, cursor_left(&member.name));
		}
	}
	return NULL;
}

GBytes *apk_member(GBytes *apk, const char *name)
{
	for (Member member = before_first(apk); next_member(&member);)
		if (member.size && cursor_left(&member.name) == strlen(name) &&
		    memcmp(member.name.at, name, strlen(name)) == 0)
			return g_bytes_new_from_bytes(apk, member.start, member.size);
	return NULL;
}

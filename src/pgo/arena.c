#include "pgo/arena.h"

#include "base/cursor.h"

enum {
	BLOCK_SIZE = 1 << 20,
};

void arena_clear(Arena *arena)
{
	g_slist_free_full(arena->blocks, g_free);
	*arena = (Arena){ 0 };
}

void *arena_allocate(Arena *arena, size_t size)
{
	size += padding8(size);
	if (size > arena->left || !arena->next) {
		arena->left = MAX(size, BLOCK_SIZE);
		arena->next = g_malloc0(arena->left);
		arena->blocks = g_slist_prepend(arena->blocks, arena->next);
	}
	arena->next += size;
	arena->left -= size;
	return arena->next - size;
}

char *arena_copy(Arena *arena, const void *bytes, size_t size)
{
	return memcpy(arena_allocate(arena, size + 1), bytes, size);
}

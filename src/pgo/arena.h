// Many small allocations that are freed together.
#pragma once

#include <glib.h>

// Empty when zeroed.
typedef struct {
	GSList *blocks;
	guint8 *next;
	size_t left;
} Arena;

void arena_clear(Arena *arena);
// Zeroed, and aligned to 8.
void *arena_allocate(Arena *arena, size_t size);
// With a NUL added.
char *arena_copy(Arena *arena, const void *bytes, size_t size);

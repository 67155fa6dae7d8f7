#include "calc.h"

#include <stdlib.h>

typedef struct {
	bool used;
	int64_t key;
	Value value;
} Entry;

// Open addressing, at most half full.
struct Map {
	Entry *entries;
	size_t capacity;
	size_t count;
};

static Entry *find(const Map *map, int64_t key)
{
	size_t slot = ((uint64_t)key * 0x9e3779b97f4a7c15) >> 32;
	for (;; slot++) {
		Entry *entry = &map->entries[slot & (map->capacity - 1)];
		if (!entry->used || entry->key == key)
			return entry;
	}
}

static void resize(Map *map, size_t capacity)
{
	Map old = *map;
	map->entries = allocate(capacity * sizeof(Entry));
	map->capacity = capacity;
	for (size_t i = 0; i < old.capacity; i++)
		if (old.entries[i].used)
			*find(map, old.entries[i].key) = old.entries[i];
	free(old.entries);
}

Map *map_new(void)
{
	Map *map = allocate(sizeof *map);
	resize(map, 8);
	return map;
}

Value *map_entry(Map *map, int64_t key)
{
	if (2 * map->count >= map->capacity)
		resize(map, 2 * map->capacity);
	Entry *entry = find(map, key);
	map->count += !entry->used;
	entry->used = true;
	entry->key = key;
	return &entry->value;
}

// A map from 64-bit hashes or addresses to pointers. GHashTable would need each key boxed, and is several times
// slower for the millions of look-ups in a merge.
#pragma once

#include <glib.h>

typedef struct {
	guint64 key;
	void *value; // NULL in an empty slot.
} HashSlot;

// Empty when zeroed.
typedef struct {
	HashSlot *slots;
	size_t mask;
	size_t count;
} HashMap;

void hash_map_clear(HashMap *map);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HashMap, hash_map_clear)

// Makes room for @more keys.
void hash_map_reserve(HashMap *map, size_t more);

static inline size_t hash_map_start(guint64 key)
{
	return (key * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)) >> 32;
}

// A look-up in a large map misses the cache. This starts one early.
static inline void hash_map_prefetch(const HashMap *map, guint64 key)
{
	if (map->slots)
		__builtin_prefetch(&map->slots[hash_map_start(key) & map->mask]);
}

static inline HashSlot *hash_map_slot(const HashMap *map, guint64 key)
{
	size_t index = hash_map_start(key);
	while (map->slots[index & map->mask].value && map->slots[index & map->mask].key != key)
		index++;
	return &map->slots[index & map->mask];
}

static inline void *hash_map_get(const HashMap *map, guint64 key)
{
	return map->slots ? hash_map_slot(map, key)->value : NULL;
}

static inline void hash_map_set(HashMap *map, guint64 key, void *value)
{
	if (2 * (map->count + 1) > map->mask)
		hash_map_reserve(map, 1);
	HashSlot *slot = hash_map_slot(map, key);
	map->count += !slot->value;
	*slot = (HashSlot){ key, value };
}

#include "pgo/hash_map.h"

void hash_map_clear(HashMap *map)
{
	g_free(map->slots);
	*map = (HashMap){ 0 };
}

void hash_map_reserve(HashMap *map, size_t more)
{
	if (2 * (map->count + more) <= map->mask)
		return;
	HashMap old = *map;
	size_t size = (size_t)1 << g_bit_storage(MAX(2 * (map->count + more), 32));
	*map = (HashMap){ g_new0(HashSlot, size), size - 1, old.count };
	for (size_t i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].value)
			*hash_map_slot(map, old.slots[i].key) = old.slots[i];
	g_free(old.slots);
}

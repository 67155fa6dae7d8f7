// Numbers distinct 64-bit keys from 0, in the order of their coming, at about 16 bytes a key.
#pragma once

#include <glib.h>

// Empty when zeroed.
typedef struct {
	guint64 *keys; // By id.
	guint32 count;
	guint32 *slots; // One more than an id, or 0.
	guint32 mask;
} IdTable;

#define NO_ID G_MAXUINT32

void id_table_clear(IdTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IdTable, id_table_clear)

void id_table_grow(IdTable *table);

static inline guint32 *id_table_slot(const IdTable *table, guint64 key)
{
	guint64 index = ((key ^ key >> 29) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)) >> 32;
	while (table->slots[index & table->mask] && table->keys[table->slots[index & table->mask] - 1] != key)
		index++;
	return &table->slots[index & table->mask];
}

// NO_ID if @key was never added.
static inline guint32 id_table_find(const IdTable *table, guint64 key)
{
	return table->slots ? *id_table_slot(table, key) - 1 : NO_ID;
}

// A key that is new gets the id that `count` had.
static inline guint32 id_table_add(IdTable *table, guint64 key)
{
	if (G_UNLIKELY(table->count >= table->mask / 2))
		id_table_grow(table);
	guint32 *slot = id_table_slot(table, key);
	if (!*slot) {
		table->keys[table->count] = key;
		*slot = ++table->count;
	}
	return *slot - 1;
}

static inline guint64 id_pair(guint32 high, guint32 low)
{
	return (guint64)high << 32 | low;
}

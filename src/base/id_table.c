#include "base/id_table.h"

void id_table_clear(IdTable *table)
{
	g_free(table->keys);
	g_free(table->slots);
	*table = (IdTable){ 0 };
}

void id_table_grow(IdTable *table)
{
	size_t size = table->slots ? 2 * ((size_t)table->mask + 1) : 16;
	g_free(table->slots);
	table->keys = g_renew(guint64, table->keys, size / 2);
	table->slots = g_new0(guint32, size);
	table->mask = (guint32)(size - 1);
	for (guint32 id = 0; id < table->count; id++)
		*id_table_slot(table, table->keys[id]) = id + 1;
}

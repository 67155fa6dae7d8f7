#include "order/order.h"

#include "base/files.h"
#include "base/text.h"

Strings *order_load(const char *path, GError **error)
{
	g_autofree char *text = text_read(path, error);
	if (!text)
		return NULL;
	g_autoptr(Strings) names = strings_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	char *rest = text;
	for (char *line; (line = text_next_line(&rest));) {
		g_strstrip(line);
		if (line[0] != '\0' && line[0] != '#' && g_hash_table_add(seen, line))
			strings_add(names, line);
	}
	// Linkers accept an empty list in silence, so a failed trace would go unnoticed.
	if (names->len == 0) {
		fail(error, REHONE_ERROR_INPUT, "%s lists no symbols", path_for_user(path));
		return NULL;
	}
	return g_steal_pointer(&names);
}

bool order_save(const Strings *names, const char *path, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	FOR_EACH_STRING(name, names)
		g_string_append_printf(text, "%s\n", name);
	return file_write_text(path, text->str, error);
}

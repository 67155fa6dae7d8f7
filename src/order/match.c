#include "order/match.h"

// The name without .llvm.N, .isra.0 and the like. A cold part stays apart from its function.
static char *stem_of(const char *name)
{
	int length = (int)strcspn(name + 1, ".") + 1;
	return g_strdup_printf("%.*s%s", length, name, strstr(name + length, ".cold") ? ".cold" : "");
}

static GHashTable *index_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

// Takes ownership of @key.
static void index_add(GHashTable *index, char *key, guint function)
{
	GArray *functions = g_hash_table_lookup(index, key);
	if (functions)
		g_free(key);
	else
		g_hash_table_insert(index, key, functions = g_array_new(FALSE, FALSE, sizeof(guint)));
	g_array_append_val(functions, function);
}

Match *match_order(const Strings *names, const Binary *binary)
{
	Match *match = g_new0(Match, 1);
	match->functions = symbols_functions(binary);
	match->listed = g_array_new(FALSE, FALSE, sizeof(guint));

	// Every alias leads to the first function at its address.
	const Function *functions = (const Function *)(void *)match->functions->data;
	g_autoptr(GHashTable) by_name = index_new();
	g_autoptr(GHashTable) by_stem = index_new();
	for (guint i = 0, first = 0; i < match->functions->len; i++) {
		first = functions[i].address == functions[first].address ? first : i;
		index_add(by_name, g_strdup(functions[i].name), first);
		index_add(by_stem, stem_of(functions[i].name), first);
	}

	g_autofree bool *taken = g_new0(bool, match->functions->len);
	FOR_EACH_STRING(name, names) {
		g_autofree char *stem = stem_of(name);
		const GArray *found = g_hash_table_lookup(by_name, name);
		found = found ? found : g_hash_table_lookup(by_stem, stem);
		match->missing += !found;
		for (guint i = 0; found && i < found->len; i++) {
			guint function = g_array_index(found, guint, i);
			if (!taken[function])
				g_array_append_val(match->listed, function);
			taken[function] = true;
		}
	}
	return match;
}

void match_free(Match *match)
{
	g_array_unref(match->functions);
	g_array_unref(match->listed);
	g_free(match);
}

#include "order/names.h"

// From a key to the symbols that have it, as chains through an array.
typedef struct {
	GHashTable *heads; // One more than a symbol's index.
	guint *next; // Likewise, or 0.
} Chains;

struct NameIndex {
	const Program *program;
	guint *unit_of_symbol;
	Chains names;
	Chains stems; // Made when first needed.
};

// Legacy names end in 17h<hash>E. Version 0 names have Cs<hash>_ before each crate.
static void strip_rust_hashes(GString *stem)
{
	size_t hash_length = strlen("17h0123456789abcdefE");
	const char *tail = stem->len > hash_length ? stem->str + stem->len - hash_length : "";
	if (g_str_has_prefix(stem->str, "_ZN") && g_str_has_prefix(tail, "17h") &&
	    strspn(tail + 3, "0123456789abcdef") == 16)
		g_string_truncate(stem, stem->len - hash_length);
	for (char *crate = stem->str; g_str_has_prefix(stem->str, "_R") && (crate = strstr(crate, "Cs")); crate += 2) {
		size_t length = strspn(crate + 2, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
		if (length >= 8 && length <= 11 && crate[2 + length] == '_')
			g_string_erase(stem, crate + 2 - stem->str, (gssize)length);
	}
	// A back reference, B<offset>_, moves when a hash before it is shorter.
	for (char *back = stem->str; g_str_has_prefix(stem->str, "_R") && (back = strchr(back, 'B')); back++) {
		size_t length = strspn(back + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
		if (length <= 2 && back[1 + length] == '_')
			g_string_erase(stem, back + 1 - stem->str, (gssize)length);
	}
}

// A suffix starts at a single dot. Rust's legacy names write :: as two.
static size_t length_before_suffix(const char *name)
{
	size_t length = name[0] != '\0';
	while (name[length += strcspn(name + length, ".")] && name[length + 1] == '.')
		length += 2;
	return length;
}

static char *stem_of(const char *name)
{
	size_t length = length_before_suffix(name);
	GString *stem = g_string_new_len(name, (gssize)length);
	strip_rust_hashes(stem);
	if (strstr(name + length, ".cold"))
		g_string_append(stem, ".cold");
	return g_string_free(stem, FALSE);
}

static void chain_symbols(const NameIndex *index, Chains *chains, bool by_stem)
{
	const GArray *symbols = index->program->symbols;
	chains->heads = g_hash_table_new_full(g_str_hash, g_str_equal, by_stem ? g_free : NULL, NULL);
	chains->next = g_new0(guint, symbols->len);
	for (guint i = symbols->len; i-- > 0;) {
		if (index->unit_of_symbol[i] == NO_UNIT)
			continue;
		const char *name = g_array_index(symbols, Symbol, i).name;
		char *key = by_stem ? stem_of(name) : (char *)name;
		chains->next[i] = GPOINTER_TO_UINT(g_hash_table_lookup(chains->heads, key));
		g_hash_table_insert(chains->heads, key, GUINT_TO_POINTER(i + 1));
	}
}

NameIndex *name_index_new(const Program *program)
{
	NameIndex *index = g_new0(NameIndex, 1);
	index->program = program;
	index->unit_of_symbol = g_new(guint, program->symbols->len);
	for (guint i = 0; i < program->symbols->len; i++)
		index->unit_of_symbol[i] = NO_UNIT;
	for (guint u = 0; u < program->units->len; u++) {
		const Unit *unit = program_unit(program, u);
		for (guint i = 0; unit->kind != UNIT_VARIABLE && i < unit->symbol_count; i++)
			index->unit_of_symbol[unit->first_symbol + i] = u;
	}
	chain_symbols(index, &index->names, false);
	return index;
}

void name_index_free(NameIndex *index)
{
	Chains *const all[] = { &index->names, &index->stems };
	for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
		g_clear_pointer(&all[i]->heads, g_hash_table_unref);
		g_free(all[i]->next);
	}
	g_free(index->unit_of_symbol);
	g_free(index);
}

// A symbol that names no file may be from any: LTO hides where its functions came from.
static void collect(const NameIndex *index, const Chains *chains, const char *key, const char *source, Units *found)
{
	guint head = GPOINTER_TO_UINT(g_hash_table_lookup(chains->heads, key));
	const Symbol *symbols = &g_array_index(index->program->symbols, Symbol, 0);
	bool any_from_source = false;
	for (guint link = head; source && link; link = chains->next[link - 1])
		any_from_source |= g_strcmp0(symbols[link - 1].source, source) == 0;
	for (guint link = head; link; link = chains->next[link - 1])
		if (!any_from_source || g_strcmp0(symbols[link - 1].source, source) == 0)
			units_add(found, index->unit_of_symbol[link - 1]);
}

void name_index_exact(const NameIndex *index, const char *name, const char *source, Units *found)
{
	collect(index, &index->names, name, source, found);
}

void name_index_related(NameIndex *index, const char *name, const char *source, Units *found)
{
	if (!index->stems.heads)
		chain_symbols(index, &index->stems, true);
	g_autofree char *stem = stem_of(name);
	collect(index, &index->stems, stem, source, found);
}

bool name_index_is_ambiguous(const NameIndex *index, const char *name)
{
	guint head = GPOINTER_TO_UINT(g_hash_table_lookup(index->names.heads, name));
	return head && index->names.next[head - 1];
}

bool name_is_outlined(const char *name)
{
	return g_str_has_prefix(name, "OUTLINED_FUNCTION_");
}

#include "art/sizes.h"

#include "base/tree.h"
#include "elf/debug_file.h"
#include "elf/demangle.h"
#include "elf/symbols.h"

const char *const size_names[SIZE_COUNT] = { ".rodata", ".text", ".bss", "Total" };

typedef struct {
	char *input;
	char *name;
	gint64 sizes[2]; // Old and new.
} Entry;

struct SymbolSizes {
	GHashTable *by_key;
	GPtrArray *entries;
};

static GPtrArray *open_binaries(const char *directory)
{
	GPtrArray *binaries = g_ptr_array_new_with_free_func((GDestroyNotify)binary_free);
	g_autoptr(Strings) names = tree_files(directory);
	FOR_EACH_STRING(name, names) {
		g_autofree char *path = g_build_filename(directory, name, NULL);
		Binary *binary = binary_open(path, NULL);
		if (binary)
			g_ptr_array_add(binaries, binary);
	}
	return binaries;
}

bool sizes_measure(const char *directory, guint64 sizes[SIZE_COUNT])
{
	g_autoptr(GPtrArray) binaries = open_binaries(directory);
	memset(sizes, 0, SIZE_COUNT * sizeof *sizes);
	FOR_EACH(const Binary, binary, binaries) {
		for (Section section = { 0 }; binary_next_section(binary, &section);) {
			for (SizeKind kind = 0; kind < SIZE_COUNT && (section.header.sh_flags & SHF_ALLOC); kind++)
				if (kind == SIZE_TOTAL || (g_str_has_prefix(section.name, size_names[kind]) &&
							   strchr(".", section.name[strlen(size_names[kind])])))
					sizes[kind] += section.header.sh_size;
		}
	}
	return binaries->len > 0;
}

static void entry_free(void *pointer)
{
	Entry *entry = pointer;
	g_free(entry->input);
	g_free(entry->name);
	g_free(entry);
}

SymbolSizes *symbol_sizes_new(void)
{
	SymbolSizes *sizes = g_new(SymbolSizes, 1);
	*sizes = (SymbolSizes){ g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
				g_ptr_array_new_with_free_func(entry_free) };
	return sizes;
}

void symbol_sizes_free(SymbolSizes *sizes)
{
	g_hash_table_unref(sizes->by_key);
	g_ptr_array_unref(sizes->entries);
	g_free(sizes);
}

static void add_symbols(SymbolSizes *sizes, const char *input, const Binary *binary, bool is_new)
{
	g_autoptr(GArray) symbols = symbols_sorted(binary);
	for (guint i = 0; i < symbols->len; i++) {
		const Symbol *symbol = &g_array_index(symbols, Symbol, i);
		// In an object file, each section starts at 0, so equal addresses are not aliases.
		if (i > 0 && binary->header.e_type != ET_REL && symbol[-1].address == symbol->address)
			continue;
		g_autofree char *name = demangle_whole_function(symbol->name);
		char *key = g_strconcat(input, "\n", name, NULL);
		Entry *entry = g_hash_table_lookup(sizes->by_key, key);
		if (!entry)
			g_ptr_array_add(sizes->entries,
					entry = g_memdup2(&(Entry){ g_strdup(input), g_steal_pointer(&name), { 0 } },
							  sizeof *entry));
		g_hash_table_insert(sizes->by_key, key, entry);
		entry->sizes[is_new] += (gint64)symbol->size;
	}
}

void symbol_sizes_add(SymbolSizes *sizes, const char *input, const char *directory, bool is_new)
{
	g_autoptr(GPtrArray) binaries = open_binaries(directory);
	FOR_EACH(const Binary, binary, binaries) {
		g_autoptr(Binary) inner = debug_file_unpack_inner(binary);
		add_symbols(sizes, input, inner ? inner : binary, is_new);
	}
}

static int compare_entries(const void *a, const void *b)
{
	const Entry *x = *(Entry *const *)a;
	const Entry *y = *(Entry *const *)b;
	gint64 first = ABS(x->sizes[1] - x->sizes[0]);
	gint64 second = ABS(y->sizes[1] - y->sizes[0]);
	return (first < second) - (first > second);
}

json_t *symbol_sizes_report(SymbolSizes *sizes, const char *title, guint top, Report *report)
{
	g_ptr_array_sort(sizes->entries, compare_entries);
	Table *table = report_table(report, STRV(">bytes", ">old", ">new", "input", title));
	json_t *list = json_array();
	FOR_EACH(const Entry, entry, sizes->entries) {
		if (entry->sizes[0] == entry->sizes[1])
			break;
		if (json_array_size(list) < top) {
			table_cell(table, "%+" G_GINT64_FORMAT, entry->sizes[1] - entry->sizes[0]);
			table_cell(table, "%" G_GINT64_FORMAT, entry->sizes[0]);
			table_cell(table, "%" G_GINT64_FORMAT, entry->sizes[1]);
			table_cell(table, "%s", entry->input);
			table_cell(table, "%s", entry->name);
		}
		json_array_append_new(list, json_pack("{s:o, s:o, s:I, s:I}", "input", json_text(entry->input), "name",
						      json_text(entry->name), "old_bytes", (json_int_t)entry->sizes[0],
						      "new_bytes", (json_int_t)entry->sizes[1]));
	}
	return list;
}

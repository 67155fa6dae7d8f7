#include "order/sections.h"

#include "base/files.h"
#include "base/tree.h"
#include "elf/objects.h"

struct SectionFinder {
	const Program *program;
	GHashTable *shared; // The names that several sections of the link map have.
	GHashTable *by_symbol; // From the objects: a Strings of sections for each symbol's name.
};

static void read_object(SectionFinder *finder, const Object *object)
{
	g_autoptr(Binary) binary = binary_from_bytes(object->bytes, object->name);
	g_autoptr(GPtrArray) section_names = g_ptr_array_new();
	g_ptr_array_add(section_names, "");
	for (Section section = { 0 }; binary && binary_next_section(binary, &section);)
		g_ptr_array_add(section_names, (char *)section.name);
	for (SymbolScan scan = binary ? symbols_scan(binary, SHT_SYMTAB) : (SymbolScan){ 0 }; symbols_next(&scan);) {
		const char *section = scan.symbol.st_shndx < MIN(section_names->len, SHN_LORESERVE)
					      ? section_names->pdata[scan.symbol.st_shndx]
					      : "";
		if (!g_str_has_prefix(section, ".text.") && !g_str_has_prefix(section, ".rodata."))
			continue;
		Strings *sections = g_hash_table_lookup(finder->by_symbol, scan.name);
		if (!sections)
			g_hash_table_insert(finder->by_symbol, g_strdup(scan.name), sections = strings_new());
		strings_add_once(sections, section);
	}
}

static bool read_objects(SectionFinder *finder, const char *place, GError **error)
{
	g_autoptr(Strings) names = g_file_test(place, G_FILE_TEST_IS_DIR) ? tree_files(place) : strings_from(STRV(""));
	guint count = 0;
	FOR_EACH_STRING(name, names) {
		g_autofree char *path = g_build_filename(place, name, NULL);
		g_autoptr(GPtrArray) objects = objects_in_file(path);
		FOR_EACH(const Object, object, objects)
			read_object(finder, object);
		count += objects->len;
	}
	return count > 0 ||
	       fail(error, REHONE_ERROR_INPUT, "--objects %s: there is no object file or archive there", place);
}

SectionFinder *section_finder_new(const Program *program, const char *const *objects, GError **error)
{
	g_autoptr(SectionFinder) finder = g_new(SectionFinder, 1);
	*finder = (SectionFinder){ program, g_hash_table_new(g_str_hash, g_str_equal),
				   g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							 (GDestroyNotify)g_ptr_array_unref) };
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; program->map && i < program->map->sections->len; i++) {
		char *name = (char *)g_array_index(program->map->sections, InputSection, i).name;
		if (!g_hash_table_add(seen, name))
			g_hash_table_add(finder->shared, name);
	}
	for (; objects && *objects; objects++)
		if (!read_objects(finder, *objects, error))
			return NULL;
	return g_steal_pointer(&finder);
}

void section_finder_free(SectionFinder *finder)
{
	g_hash_table_unref(finder->shared);
	g_hash_table_unref(finder->by_symbol);
	g_free(finder);
}

char *sections_file_pattern(const char *file)
{
	// LTO's objects have other names in each link.
	if (strstr(file, ".ltrans") || strstr(file, "lto.") || strstr(file, "lto-llvm-") ||
	    g_regex_match_simple("/cc\\w{6}\\.o$|-[0-9a-f]{6}\\.o$", file, G_REGEX_RAW, 0))
		return g_strdup("*");
	const char *member = strchr(file, '(');
	g_autofree char *outer = g_strndup(file, member ? (size_t)(member - file) : strlen(file));
	g_autofree char *inner = member ? g_strndup(member + 1, strcspn(member + 1, ")")) : NULL;
	char *pattern = g_strconcat("*", path_name(outer), inner ? ":*" : NULL, inner ? path_name(inner) : NULL, NULL);
	return g_strcanon(pattern, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.:+-*", '?');
}

static void guess(const Unit *unit, const char *symbol, Strings *names)
{
	const char *cold = strstr(symbol, ".cold");
	if (unit->kind != UNIT_CODE)
		strings_addf(names, ".rodata.%s", symbol);
	else if (cold && cold[strlen(".cold")] == '\0')
		strings_addf(names, ".text.unlikely.%.*s", (int)(cold - symbol), symbol);
	// .text.unlikely.NAME is left out: more often than NAME itself, it is its cold part.
	static const char *const prefixes[] = { ".text.", ".text.hot.", ".text.startup.", ".text.exit." };
	for (size_t i = 0; unit->kind == UNIT_CODE && i < G_N_ELEMENTS(prefixes); i++)
		strings_addf(names, "%s%s", prefixes[i], symbol);
}

char *section_finder_find(const SectionFinder *finder, const Unit *unit, Strings *names)
{
	if (unit->section) {
		strings_add(names, unit->section->name);
		bool shared = unit->section->file && g_hash_table_contains(finder->shared, unit->section->name);
		return shared ? sections_file_pattern(unit->section->file) : g_strdup("*");
	}
	for (guint i = 0; i < unit->symbol_count; i++) {
		const char *symbol = program_symbol(finder->program, unit, i)->name;
		const Strings *known = g_hash_table_lookup(finder->by_symbol, symbol);
		if (known)
			strings_add_all(names, strings_strv(known));
		else
			guess(unit, symbol, names);
	}
	return g_strdup("*");
}

#include "order/emit.h"

#include "base/files.h"
#include "base/text.h"
#include "order/link_map.h"
#include "order/match.h"

#define MAP_SUFFIX ".map"

// -Wl would split a path at its commas.
static Strings *linker_option(const char *option, const char *prefix, const char *suffix)
{
	Strings *flags = strings_from(STRV("-Xlinker"));
	strings_addf(flags, "%s=%s%s", option, prefix, suffix);
	return flags;
}

Strings *emit_first_link_flags(Linker linker, const char *prefix)
{
	return linker == LINKER_LLD ? strings_new() : linker_option("-Map", prefix, MAP_SUFFIX);
}

static void add_line_once(GString *text, GHashTable *seen, const char *line)
{
	if (g_hash_table_add(seen, g_strdup(line)))
		g_string_append_printf(text, "%s\n", line);
}

// Before version 22, an order turns off the layout that lld derives from a profile. So the rest are listed too, as
// the first link placed them. (--print-symbol-order would not do: lld's default sort does not write it.)
static void write_for_lld(const Match *match, GString *text)
{
	g_autoptr(GHashTable) seen = string_set_new();
	for (guint i = 0; i < match->listed->len; i++)
		add_line_once(text, seen, match_function(match, i)->name);
	for (guint i = 0; i < match->functions->len; i++)
		add_line_once(text, seen, g_array_index(match->functions, Function, i).name);
}

// A section with a function's name is selected by that. A whole file's .text needs the file's name too.
static char *script_pattern(const InputSection *section)
{
	static const char *const shared[] = { ".text",		".text.hot",  ".text.startup",
					      ".text.unlikely", ".text.exit", NULL };
	if (!g_strv_contains(shared, section->name))
		return g_strdup_printf("\t\t*(\"%s\")", section->name);
	g_autofree char *file = g_strdup(path_name(section->file));
	g_strchomp(g_strdelimit(g_strdelimit(file, "(", ':'), ")", ' '));
	g_strcanon(file, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.:+-", '?');
	return g_strdup_printf("\t\t*%s(%s)", file, section->name);
}

// A section of its own, inserted into the default script, leaves the linker's grouping of the rest as it is.
static void write_for_gnu_ld(const GPtrArray *sections, GString *text)
{
	g_autoptr(GHashTable) seen = string_set_new();
	g_string_append(text, "SECTIONS {\n\t.text.ordered : {\n");
	FOR_EACH(const InputSection, section, sections) {
		g_autofree char *pattern = script_pattern(section);
		add_line_once(text, seen, pattern);
	}
	g_string_append(text, "\t}\n} INSERT BEFORE .text;\n");
}

// gold puts what is not listed first, so everything is listed. It cannot tell one file's .text from another's.
static void write_for_gold(const GPtrArray *sections, const LinkMap *map, GString *text)
{
	g_autoptr(GHashTable) seen = string_set_new();
	FOR_EACH(const InputSection, section, sections)
		if (!g_str_equal(section->name, ".text"))
			add_line_once(text, seen, section->name);
	for (guint i = 0; i < map->code->len; i++)
		add_line_once(text, seen, g_array_index(map->code, InputSection, i).name);
}

static bool write_by_section(const Match *match, Linker linker, const char *first_prefix, GString *text, GError **error)
{
	g_autofree char *path = g_strconcat(first_prefix, MAP_SUFFIX, NULL);
	g_autoptr(LinkMap) map = link_map_load(path, error);
	if (!map)
		return false;
	g_autoptr(GPtrArray) sections = g_ptr_array_new();
	for (guint i = 0; i < match->listed->len; i++) {
		const InputSection *section = link_map_find(map, match_function(match, i)->address);
		if (section)
			g_ptr_array_add(sections, (void *)section);
	}
	if (linker == LINKER_GOLD)
		write_for_gold(sections, map, text);
	else
		write_for_gnu_ld(sections, text);
	return true;
}

Strings *emit_order(const Strings *names, Linker linker, const char *first_prefix, const char *prefix, GError **error)
{
	static const struct {
		const char *option;
		const char *suffix;
	} forms[] = {
		[LINKER_GNU] = { "--script", ".ld" },
		[LINKER_GOLD] = { "--section-ordering-file", ".sections" },
		[LINKER_LLD] = { "--symbol-ordering-file", ".symbols" },
	};

	g_autofree char *symbols = g_strconcat(first_prefix, LINK_SYMBOLS_SUFFIX, NULL);
	g_autoptr(Binary) binary = binary_open(symbols, error);
	if (!binary)
		return NULL;
	g_autoptr(Match) match = match_order(names, binary);
	g_autoptr(GString) text = g_string_new(NULL);
	if (linker == LINKER_LLD)
		write_for_lld(match, text);
	else if (!write_by_section(match, linker, first_prefix, text, error))
		return NULL;

	g_autofree char *path = g_strconcat(prefix, forms[linker].suffix, NULL);
	if (!file_write_text(path, text->str, error))
		return NULL;
	Strings *flags = linker_option(forms[linker].option, path, "");
	// lld warns about functions that LTO has made local, and then places them anyway.
	if (linker == LINKER_LLD)
		strings_add(flags, "-Wl,--no-warn-symbol-ordering");
	return flags;
}

#include "order/link_map.h"

#include "base/files.h"
#include "base/text.h"

static bool is_ordered_output(const char *name)
{
	return g_str_has_prefix(name, ".text") || g_str_has_prefix(name, ".rodata");
}

// A map may list merged sections at addresses that they no longer have to themselves.
static void add_section(LinkMap *map, InputSection section)
{
	const InputSection *last =
		map->sections->len ? &g_array_index(map->sections, InputSection, map->sections->len - 1) : NULL;
	bool overlaps = last && section.address - last->address < last->size;
	if (section.size > 0 && !overlaps)
		g_array_append_val(map->sections, section);
}

// " NAME ADDRESS SIZE FILE" below an output section in the first column. A long name has the rest on the next line.
static void read_gnu(LinkMap *map, char *rest)
{
	bool wanted = false;
	for (char *line; (line = text_next_line(&rest));) {
		if (line[0] == '.')
			wanted = is_ordered_output(line);
		if (!wanted || line[0] != ' ' || line[1] != '.')
			continue;
		char *after_name = line + 1 + strcspn(line + 1, " ");
		char *numbers = *after_name ? after_name + 1 : text_next_line(&rest);
		*after_name = '\0';
		if (!numbers)
			return;
		InputSection section = { .name = line + 1 };
		section.address = g_ascii_strtoull(numbers, &numbers, 16);
		section.size = g_ascii_strtoull(numbers, &numbers, 16);
		section.file = g_strstrip(numbers);
		add_section(map, section);
	}
}

// "ADDRESS LOAD-ADDRESS SIZE ALIGNMENT WHAT". The indent of WHAT tells an output section from FILE:(NAME) and from
// a symbol.
static void read_lld(LinkMap *map, char *rest)
{
	bool wanted = false;
	for (char *line; (line = text_next_line(&rest));) {
		InputSection section = { .address = g_ascii_strtoull(line, &line, 16) };
		g_ascii_strtoull(line, &line, 16);
		section.size = g_ascii_strtoull(line, &line, 16);
		g_ascii_strtoull(line, &line, 10);
		size_t indent = strspn(line, " ");
		if (indent == 1)
			wanted = is_ordered_output(line + 1);
		char *separator = wanted && indent == 9 ? g_strrstr(line, ":(") : NULL;
		if (!separator)
			continue;
		*separator = '\0';
		section.name = separator + 2;
		separator[2 + strcspn(section.name, ")")] = '\0';
		section.file = g_str_equal(line + indent, "<internal>") ? NULL : line + indent;
		add_section(map, section);
	}
}

static int compare_addresses(const void *a, const void *b)
{
	guint64 x = ((const InputSection *)a)->address;
	guint64 y = ((const InputSection *)b)->address;
	return (x > y) - (x < y);
}

LinkMap *link_map_load(const char *path, GError **error)
{
	g_autoptr(LinkMap) map = g_new0(LinkMap, 1);
	map->sections = g_array_new(FALSE, FALSE, sizeof(InputSection));
	if (!(map->text = text_read(path, error)))
		return NULL;
	(g_str_has_prefix(map->text + strspn(map->text, " "), "VMA") ? read_lld : read_gnu)(map, map->text);
	g_array_sort(map->sections, compare_addresses);
	if (map->sections->len > 0)
		return g_steal_pointer(&map);
	fail(error, REHONE_ERROR_INPUT, "%s is not a link map from GNU ld, gold or lld. Write one with -Wl,-Map=FILE",
	     path_for_user(path));
	return NULL;
}

void link_map_free(LinkMap *map)
{
	g_array_unref(map->sections);
	g_free(map->text);
	g_free(map);
}

static int compare_to_section(const void *address, const void *element)
{
	const InputSection *section = element;
	guint64 wanted = *(const guint64 *)address;
	return wanted < section->address ? -1 : wanted - section->address >= section->size;
}

const InputSection *link_map_find(const LinkMap *map, guint64 address)
{
	return bsearch(&address, map->sections->data, map->sections->len, sizeof(InputSection), compare_to_section);
}

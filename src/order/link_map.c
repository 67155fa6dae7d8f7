#include "order/link_map.h"

#include "base/files.h"
#include "base/text.h"

// " NAME ADDRESS SIZE FILE". A long name has the rest on the next line.
static bool parse_section(char *line, char **rest, InputSection *section)
{
	if (line[0] != ' ' || line[1] != '.')
		return false;
	char *after_name = line + 1 + strcspn(line + 1, " ");
	char *numbers = *after_name ? after_name + 1 : text_next_line(rest);
	*after_name = '\0';
	if (!numbers)
		return false;
	section->name = line + 1;
	section->address = g_ascii_strtoull(numbers, &numbers, 16);
	section->size = g_ascii_strtoull(numbers, &numbers, 16);
	section->file = g_strstrip(numbers);
	return section->size > 0;
}

LinkMap *link_map_load(const char *path, GError **error)
{
	g_autoptr(LinkMap) map = g_new0(LinkMap, 1);
	map->code = g_array_new(FALSE, FALSE, sizeof(InputSection));
	if (!(map->text = text_read(path, error)))
		return NULL;
	bool in_text = false;
	char *rest = map->text;
	for (char *line; (line = text_next_line(&rest));) {
		InputSection section;
		// Output sections start in the first column.
		if (line[0] == '.')
			in_text = g_str_has_prefix(line, ".text");
		else if (in_text && parse_section(line, &rest, &section))
			g_array_append_val(map->code, section);
	}
	if (map->code->len > 0)
		return g_steal_pointer(&map);
	fail(error, REHONE_ERROR_INPUT, "%s is not a link map from GNU ld or gold, or has no .text",
	     path_for_user(path));
	return NULL;
}

void link_map_free(LinkMap *map)
{
	g_array_unref(map->code);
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
	return bsearch(&address, map->code->data, map->code->len, sizeof(InputSection), compare_to_section);
}

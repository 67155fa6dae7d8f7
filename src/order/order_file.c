#include "order/order_file.h"

#include "base/files.h"
#include "base/text.h"

// The symbol in a line that names its section, or NULL if it names none. The line is cut.
static const char *symbol_of_section(char *line)
{
	static const char *const prefixes[] = { ".text.hot.", ".text.startup.", ".text.exit.", ".text.unlikely.",
						".text." };
	char *section = strstr(line, ".text.");
	if (section)
		section[strcspn(section, "\") ")] = '\0';
	for (size_t i = 0; section && i < G_N_ELEMENTS(prefixes); i++) {
		// A section such as .text.startup is a whole file's.
		if (strncmp(section, prefixes[i], strlen(prefixes[i]) - 1) == 0 &&
		    section[strlen(prefixes[i]) - 1] == '\0')
			return NULL;
		if (g_str_has_prefix(section, prefixes[i]))
			return strchr(section, '*') ? NULL : section + strlen(prefixes[i]);
	}
	return NULL;
}

static const char *name_in(char *line, bool script)
{
	if (script && !strchr(line, '('))
		return NULL;
	if (script || g_str_has_prefix(line, ".text") || g_str_has_prefix(line, ".rodata"))
		return symbol_of_section(line);
	return *line ? line : NULL;
}

OrderFile *order_file_parse(char *text, const char *path)
{
	OrderFile *file = g_new0(OrderFile, 1);
	file->trace = trace_new(path_for_user(path));
	bool script = strstr(text, "SECTIONS {") || strstr(text, "SECTIONS\n");
	bool traced = true;
	const char *source = NULL;
	const char *previous = "";
	for (char *line; (line = text_next_line(&text));) {
		g_strstrip(line);
		// In a script, a comment is /* # like this */.
		if (g_str_has_prefix(line, "/* #") && g_str_has_suffix(line, " */")) {
			line[strlen(line) - strlen(" */")] = '\0';
			line += strlen("/* ");
		}
		if (line[0] == '#') {
			file->derive |= g_str_equal(line, ORDER_DERIVE);
			traced = g_str_equal(line, ORDER_TRACED) || (traced && !g_str_equal(line, ORDER_UNTRACED));
			source = g_str_has_prefix(line, ORDER_SOURCE) ? line + strlen(ORDER_SOURCE) : NULL;
			if (g_str_has_prefix(line, ORDER_BASELINE))
				file->baseline_bytes = g_ascii_strtoull(line + strlen(ORDER_BASELINE), NULL, 10);
			continue;
		}
		const char *name = traced ? name_in(line, script) : NULL;
		// One function may have a line for each section that it could be in.
		if (name && (source || !g_str_equal(name, previous))) {
			trace_add(file->trace, (Mention){ .name = name, .source = source });
			previous = name;
			source = NULL;
		}
	}
	return file;
}

OrderFile *order_file_load(const char *path, GError **error)
{
	g_autofree char *text = text_read(path, error);
	return text ? order_file_parse(text, path) : NULL;
}

void order_file_free(OrderFile *file)
{
	g_clear_pointer(&file->trace, trace_free);
	g_free(file);
}

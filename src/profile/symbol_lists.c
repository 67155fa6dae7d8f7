#include "profile/symbol_lists.h"

#include "base/text.h"
#include "profile/locate.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"

enum {
	// Past the last symbol of the kernel or of a module, there is no telling where it ends.
	LONGEST_KERNEL_FUNCTION = 1 << 17,
};

// Takes ownership of both.
static SymbolList *symbol_list_new(char *path, char *text)
{
	SymbolList *list = g_new(SymbolList, 1);
	*list = (SymbolList){ .symbols = g_array_new(FALSE, FALSE, sizeof(CodeName)) };
	list->path = path;
	list->text = text;
	return list;
}

void symbol_list_free(SymbolList *list)
{
	g_free(list->path);
	g_free(list->text);
	g_array_unref(list->symbols);
	g_free(list);
}

// Steps over the number, and the blanks around it. Returns false if there is none.
static bool next_hex(char **text, guint64 *number)
{
	char *at = *text + strspn(*text, " \t");
	at += at[0] == '0' && (at[1] | ' ') == 'x' ? 2 : 0;
	const char *digits = at;
	for (*number = 0; g_ascii_isxdigit(*at); at++)
		*number = *number << 4 | (guint64)(*at % 16 + *at / 64 * 9);
	*text = at + strspn(at, " \t");
	return at > digits && *text > at;
}

static char *running_kernel_id(void)
{
	g_autoptr(GBytes) bytes = file_read("/sys/kernel/notes", NULL);
	for (Cursor notes = bytes ? cursor_over(bytes) : (Cursor){ .broken = true }; !notes.broken;) {
		guint64 name_size = cursor_u32(&notes);
		guint64 size = cursor_u32(&notes);
		guint32 type = cursor_u32(&notes);
		const guint8 *name = cursor_bytes(&notes, name_size + -name_size % 4);
		const guint8 *id = cursor_bytes(&notes, size + -size % 4);
		if (id && type == NT_GNU_BUILD_ID && name_size == sizeof "GNU" && memcmp(name, "GNU", name_size) == 0)
			return text_hex(id, size);
	}
	return NULL;
}

static char *find_kallsyms(const Module *kernel)
{
	const Origin *origin = kernel->origin;
	char *found = origin->kallsyms ? g_strdup(origin->kallsyms) : origin_find_file(origin, KALLSYMS, false);
	if (found)
		return found;
	g_autofree char *cache = kernel->build_id ? perf_cache_of(kernel->build_id) : NULL;
	g_autofree char *cached = cache ? g_build_filename(cache, KALLSYMS, NULL) : NULL;
	if (cached && file_exists(cached))
		return g_steal_pointer(&cached);
	g_autofree char *running = running_kernel_id();
	bool same = kernel->build_id ? build_ids_equal(running, kernel->build_id) : origin_is_here(origin);
	return same ? g_strdup(RUNNING_KALLSYMS) : NULL;
}

char *symbol_list_find(const Module *module)
{
	return module->kind == MODULE_KERNEL
		       ? find_kallsyms(module)
		       : origin_find_file(module->origin, module->path, origin_is_here(module->origin));
}

// ADDRESS TYPE NAME, and perhaps [MODULE].
static void parse_kallsyms(SymbolList *list, const Module *kernel)
{
	char *rest = list->text;
	for (char *line; (line = text_next_line(&rest));) {
		guint64 address;
		if (!next_hex(&line, &address) || !address || !*line || !strchr("tTwW", *line) || !line[1])
			continue;
		char *name = line + 2;
		name[strcspn(name, " \t")] = '\0';
		CodeName symbol = { name, address, LONGEST_KERNEL_FUNCTION, true, false, BINDING_LAST_WINS };
		if (name[0] != '$')
			g_array_append_val(list->symbols, symbol);
		if (kernel->mapped_offset && kernel->anchor && strcmp(name, kernel->anchor) == 0)
			list->shift = address - kernel->mapped_offset;
	}
}

SymbolList *symbol_list_of_kernel(const Module *kernel, char **problem)
{
	const char *own = kernel->origin->kallsyms ? NULL : kernel->origin->file->kallsyms;
	g_autofree char *path = own ? NULL : find_kallsyms(kernel);
	g_autoptr(GError) cause = NULL;
	char *text = own ? g_strdup(own) : path ? text_read(path, &cause) : NULL;
	if (!text) {
		*problem = g_strdup(cause ? cause->message
					  : "it is not the running kernel. Name its symbols with --kallsyms");
		return NULL;
	}
	g_autoptr(SymbolList) list = symbol_list_new(g_steal_pointer(&path), text);
	parse_kallsyms(list, kernel);
	if (list->symbols->len > 0)
		return g_steal_pointer(&list);
	*problem = g_strdup_printf("%s has no addresses. The sysctl kernel.kptr_restrict hides them",
				   list->path ? list->path : "its list of symbols");
	return NULL;
}

// START SIZE NAME. Where addresses were used again, the file has no times, so the last line wins.
SymbolList *symbol_list_of_jit(const Module *module, char **problem)
{
	g_autofree char *path = symbol_list_find(module);
	g_autoptr(GError) cause = NULL;
	char *text = path ? text_read(path, &cause) : NULL;
	if (!text) {
		*problem = g_strdup(cause ? cause->message
					  : "the code was made at run time, and there is no such map of it");
		return NULL;
	}
	SymbolList *list = symbol_list_new(g_steal_pointer(&path), text);
	for (char *line; (line = text_next_line(&text));) {
		CodeName symbol = { .binding = BINDING_LAST_WINS };
		bool whole = next_hex(&line, &symbol.start) && next_hex(&line, &symbol.size) && *line;
		symbol.name = g_strchomp(line);
		if (whole)
			g_array_append_val(list->symbols, symbol);
	}
	return list;
}

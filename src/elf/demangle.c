#include "elf/demangle.h"

#include <libiberty/demangle.h>

static void append(const char *text, size_t length, void *readable)
{
	g_string_append_len(readable, text, (gssize)length);
}

// These two entry points link only files of libiberty that are LGPL or allow linking without conditions.
char *demangle(const char *name)
{
	const char *mangled = name + strlen(name);
	while (mangled > name && !strchr(";:", mangled[-1]))
		mangled--;
	// Android's loader has this before all of its names.
	mangled += g_str_has_prefix(mangled, "__dl_") ? strlen("__dl_") : 0;
	// A symbol's version, or @plt.
	const char *suffix = strchrnul(mangled, '@');
	g_autofree char *bare = g_strndup(mangled, (size_t)(suffix - mangled));
	// Rust's legacy names are valid C++ names too, so it comes first.
	int (*const schemes[])(const char *, int, demangle_callbackref, void *) = { rust_demangle_callback,
										    cplus_demangle_v3_callback };
	for (size_t i = 0; bare[0] == '_' && i < G_N_ELEMENTS(schemes); i++) {
		g_autoptr(GString) readable = g_string_new_len(name, mangled - name);
		if (schemes[i](bare, DMGL_PARAMS | DMGL_ANSI, append, readable))
			return g_strconcat(readable->str, suffix, NULL);
	}
	return g_strdup(name);
}

Strings *demangle_all(const Strings *names)
{
	Strings *readable = strings_new();
	FOR_EACH_STRING(name, names)
		g_ptr_array_add(readable, demangle(name));
	return readable;
}

char *demangle_whole_function(const char *symbol)
{
	static const char *const suffixes[] = { "cold",	    "constprop", "isra",   "llvm", "localalias",
						"lto_priv", "part",	 "__uniq", "cfi",  "specialized" };
	for (const char *dot = symbol; (dot = strchr(dot + 1, '.'));) {
		size_t length = strcspn(dot + 1, ".");
		const char *after = dot + 1 + length;
		for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
			if (strlen(suffixes[i]) == length && strncmp(dot + 1, suffixes[i], length) == 0 &&
			    (!*after || g_ascii_isdigit(after[1]))) {
				g_autofree char *stem = g_strndup(symbol, (size_t)(dot - symbol));
				return demangle(stem);
			}
		}
	}
	return demangle(symbol);
}

char *demangled_in_brief(const char *readable)
{
	g_autoptr(GRegex) brackets = g_regex_new(
		"(?<=[\\w>])(?<!operator)(<(?:[^<>]++|(?1))*>|\\((?:[^()]++|(?1))*\\))", G_REGEX_RAW, 0, NULL);
	char *brief = g_regex_replace_literal(brackets, readable, -1, 0, "", 0, NULL);
	return brief ? brief : g_strdup(readable);
}

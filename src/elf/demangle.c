#include "elf/demangle.h"

#include "base/process.h"

enum {
	// Well within the limits on a command line.
	NAMES_AT_ONCE = 200,
	LONGEST_NAME = 4096,
};

// The mangled part of @name, or NULL.
static const char *mangled_part(const char *name)
{
	const char *part = name + strlen(name);
	while (part > name && !strchr(";:", part[-1]))
		part--;
	bool mangled = (g_str_has_prefix(part, "_Z") || g_str_has_prefix(part, "_R")) && strlen(part) < LONGEST_NAME &&
		       !strpbrk(part, " \n");
	return mangled ? part : NULL;
}

static void demangle_some(const Strings *names, guint first, guint end, Strings *readable)
{
	g_autoptr(Strings) argv = strings_from(STRV("c++filt", "--no-verbose"));
	guint options = argv->len;
	for (guint i = first; i < end; i++)
		if (mangled_part(names->pdata[i]))
			strings_add(argv, mangled_part(names->pdata[i]));
	g_autofree char *output = argv->len > options ? process_capture(strings_strv(argv), NULL, NULL) : NULL;
	char *rest = output;
	for (guint i = first; i < end; i++) {
		const char *name = names->pdata[i];
		const char *part = mangled_part(name);
		const char *line = part ? strsep(&rest, "\n") : NULL;
		strings_addf(readable, "%.*s%s", (int)(line ? part - name : 0), name, line ? line : name);
	}
}

Strings *demangle_all(const Strings *names)
{
	Strings *readable = strings_new();
	for (guint first = 0; first < names->len; first += NAMES_AT_ONCE)
		demangle_some(names, first, MIN(first + NAMES_AT_ONCE, names->len), readable);
	return readable;
}

#include "target/needs.h"

#include "base/files.h"
#include "base/shell.h"
#include "base/text.h"
#include "elf/dynamic.h"

#include <glob.h>

bool path_is_system_file(const char *path)
{
	static const char *const places[] = { "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/bin",
					      "/lib",	  "/lib64",	"/bin",	      "/system",
					      "/apex",	  "/vendor",	"/nix/store", NULL };
	for (const char *const *place = places; *place; place++)
		if (path_below(path, *place))
			return true;
	return false;
}

// A word such as "." seldom means that the whole tree is needed.
static bool add_if_ours(const char *word, const char *here, Strings *paths)
{
	g_autofree char *absolute = g_canonicalize_filename(word, here);
	bool ours = *word && (!g_path_is_absolute(word) || path_below(word, here)) && !path_below(here, absolute) &&
		    !g_str_equal(absolute, "/") && file_exists(absolute);
	if (ours)
		strings_add_once(paths, absolute);
	return ours;
}

static void add_word(const char *word, const char *here, Strings *paths)
{
	if (add_if_ours(word, here, paths))
		return;
	// Such as --input=FILE, <FILE, or the script of an inner shell.
	g_auto(GStrv) parts = g_strsplit_set(word, "=<>|;&()` \t\n", -1);
	for (char **part = parts; *part; part++) {
		glob_t matches = { 0 };
		if (!add_if_ours(*part, here, paths) && strpbrk(*part, "*?[") && strpbrk(*part, "/.") &&
		    glob(*part, 0, NULL, &matches) == 0)
			for (size_t i = 0; i < matches.gl_pathc; i++)
				add_if_ours(matches.gl_pathv[i], here, paths);
		globfree(&matches);
	}
}

void needs_add_named(const char *command, const char *const *variables, Strings *paths)
{
	g_autofree char *here = path_resolve(".");
	g_auto(GStrv) words = NULL;
	g_shell_parse_argv(command, NULL, &words, NULL);
	for (char **word = words; here && word && *word; word++) {
		g_autofree char *expanded = shell_expand(*word, variables);
		add_word(expanded, here, paths);
	}
}

static Strings *places_for(const Binary *binary, const char *library_path)
{
	g_autofree char *real = path_resolve(binary->path);
	g_autofree char *directory = g_path_get_dirname(real ? real : binary->path);
	g_autofree char *origin = g_strconcat("ORIGIN=", directory, NULL);
	g_autoptr(Strings) lists = dynamic_strings(binary, DT_RPATH);
	g_autoptr(Strings) run_paths = dynamic_strings(binary, DT_RUNPATH);
	strings_add_all(lists, STRV(library_path));
	strings_add_all(lists, strings_strv(run_paths));
	Strings *places = strings_new();
	FOR_EACH_STRING(list, lists) {
		g_auto(GStrv) entries = g_strsplit(list, ":", -1);
		for (char **entry = entries; *entry; entry++)
			g_ptr_array_add(places, shell_expand(*entry, STRV(origin)));
	}
	strings_add(places, directory);
	return places;
}

static void add_libraries_of(const Binary *binary, const char *library_path, Strings *paths, Strings *directories)
{
	g_autoptr(Strings) places = places_for(binary, library_path);
	g_autoptr(Strings) names = dynamic_strings(binary, DT_NEEDED);
	FOR_EACH_STRING(name, names) {
		FOR_EACH_STRING(place, places) {
			g_autofree char *directory = g_canonicalize_filename(place, NULL);
			g_autofree char *path = g_canonicalize_filename(name, strchr(name, '/') ? NULL : directory);
			g_autoptr(Binary) library = path_is_system_file(path) ? NULL : binary_open(path, NULL);
			if (library && library->header.e_machine == binary->header.e_machine) {
				strings_add_once(paths, path);
				strings_add_once(directories, directory);
				break;
			}
		}
	}
}

void needs_add_libraries(Strings *paths, const char *library_path, Strings *directories)
{
	for (guint i = 0; i < paths->len; i++) {
		g_autoptr(Binary) binary = g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR)
						   ? binary_open(paths->pdata[i], NULL)
						   : NULL;
		if (binary)
			add_libraries_of(binary, library_path, paths, directories);
	}
}

#include "builder/shims.h"

#include "base/process.h"
#include "base/tree.h"
#include "shim/session.h"

#define COMPILER_PATTERN "(.+-)?(cc|c\\+\\+|gcc|g\\+\\+|clang|clang\\+\\+)(-[0-9.]+)?"
#define ARCHIVER_PATTERN "(gcc-|llvm-|.+-.+-(?<!gcc-))?(ar|ranlib|nm)"

static Strings *names_on_path(void)
{
	g_autoptr(GRegex) wanted =
		g_regex_new("^(" COMPILER_PATTERN "|" ARCHIVER_PATTERN "|s?ccache|rustc)$", G_REGEX_RAW, 0, NULL);
	Strings *names = strings_new();
	g_auto(GStrv) directories = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
	for (char **directory = directories; *directory; directory++) {
		g_autoptr(GDir) listing = g_dir_open(*directory, 0, NULL);
		for (const char *name; listing && (name = g_dir_read_name(listing));) {
			g_autofree char *path =
				g_regex_match(wanted, name, 0, NULL) ? g_build_filename(*directory, name, NULL) : NULL;
			if (path && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
				strings_add_once(names, name);
		}
	}
	strings_sort(names);
	return names;
}

static bool fill(const char *directory, const char *shim, const Strings *names, GError **error)
{
	g_autofree char *copy = g_build_filename(directory, SHIM_NAME, NULL);
	if (!file_same_contents(shim, copy) && !file_copy(shim, copy, error))
		return false;
	FOR_EACH_STRING(name, names) {
		g_autofree char *link = g_build_filename(directory, name, NULL);
		if (!file_exists(link) && !file_symlink(SHIM_NAME, link, error))
			return false;
	}
	return g_file_test(copy, G_FILE_TEST_IS_EXECUTABLE) ||
	       fail(error, REHONE_ERROR_FAILED, "programs cannot be run from %s", directory);
}

char *shims_install(const Workspace *workspace, GError **error)
{
	g_autofree char *shim = process_find_companion(SHIM_NAME, error);
	if (!shim)
		return NULL;
	// A name with no program behind it would mislead a configure step, so each set of names has its own directory.
	g_autoptr(Strings) names = names_on_path();
	g_autofree char *joined = strings_join(names, " ");
	g_autofree char *cached = g_strdup_printf("%s/rehone/shims-%08x", g_get_user_cache_dir(), g_str_hash(joined));
	if (fill(cached, shim, names, NULL))
		return g_steal_pointer(&cached);
	// Package builds have no home directory.
	g_autofree char *local = workspace_path(workspace, path_name(cached), NULL);
	return fill(local, shim, names, error) ? g_steal_pointer(&local) : NULL;
}

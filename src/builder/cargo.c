#include "builder/cargo.h"

#include "builder/workspace.h"

bool cargo_is_target_directory(const TreeEntry *entry)
{
	g_autofree char *mark =
		S_ISDIR(entry->status.st_mode) ? g_build_filename(entry->path, ".rustc_info.json", NULL) : NULL;
	return mark && file_exists(mark);
}

// A crate has the directory .fingerprint/NAME-HASH, and its output ends in the same hash.
static bool came_through_the_shim(const Journal *journal, const char *directory)
{
	g_autofree char *stamp = g_build_filename(directory, "invoked.timestamp", NULL);
	const char *hash = strrchr(path_name(directory), '-');
	struct stat status;
	if (!hash || stat(stamp, &status) != 0)
		return false;
	FOR_EACH(const Strings, compile, journal->compiles)
		if (g_str_has_suffix(fields_get(compile, RECORD_OUTPUT), hash) && fields_get(compile, RECORD_TIME) &&
		    g_ascii_strtoll(fields_get(compile, RECORD_TIME), NULL, 10) >= time_in_microseconds(status.st_mtim))
			return true;
	return false;
}

static bool visit(TreeEntry *entry, void *journal, GError **error G_GNUC_UNUSED)
{
	entry->prune = workspace_ignores(entry->name);
	g_autofree char *directory = g_str_has_prefix(entry->name, "dep-") &&
						     strstr(entry->relative, "/.fingerprint/") &&
						     !strstr(entry->relative, "/debug/")
					     ? g_path_get_dirname(entry->path)
					     : NULL;
	if (directory && !came_through_the_shim(journal, directory))
		tree_remove(entry->path, NULL);
	return true;
}

void cargo_forget_plain_crates(const char *root, const Journal *journal)
{
	tree_walk(root, visit, (void *)journal, NULL);
}

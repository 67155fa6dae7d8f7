#include "base/tree.h"

#include "base/files.h"

#include <errno.h>
#include <stdio.h>

Strings *directory_names(const char *path)
{
	Strings *names = strings_new();
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	for (const char *name; directory && (name = g_dir_read_name(directory));)
		strings_add(names, name);
	strings_sort(names);
	return names;
}

static bool walk(const char *directory, size_t root_length, TreeVisitor *visit, void *context, GError **error)
{
	g_autoptr(Strings) names = directory_names(directory);
	FOR_EACH_STRING(name, names) {
		g_autofree char *path = g_strconcat(directory, "/", name, NULL);
		TreeEntry entry = { .path = path, .relative = path + root_length + 1, .name = name };
		if (lstat(path, &entry.status) != 0)
			continue;
		if (!visit(&entry, context, error))
			return false;
		if (S_ISDIR(entry.status.st_mode) && !entry.prune && !walk(path, root_length, visit, context, error))
			return false;
	}
	return true;
}

bool tree_walk(const char *root, TreeVisitor *visit, void *context, GError **error)
{
	return walk(root, strlen(root), visit, context, error);
}

static bool collect_file(TreeEntry *entry, void *files, GError **error G_GNUC_UNUSED)
{
	if (!S_ISDIR(entry->status.st_mode))
		strings_add(files, entry->relative);
	return true;
}

Strings *tree_files(const char *root)
{
	Strings *files = strings_new();
	tree_walk(root, collect_file, files, NULL);
	return files;
}

bool tree_remove(const char *path, GError **error)
{
	struct stat status;
	if (lstat(path, &status) != 0)
		return true;
	if (S_ISDIR(status.st_mode)) {
		// Builds leave read-only directories behind, such as those of `make distcheck`.
		chmod(path, status.st_mode | S_IRWXU);
		g_autoptr(Strings) names = directory_names(path);
		FOR_EACH_STRING(name, names) {
			g_autofree char *child = g_build_filename(path, name, NULL);
			if (!tree_remove(child, error))
				return false;
		}
	}
	return remove(path) == 0 || errno == ENOENT ||
	       fail_errno(error, REHONE_ERROR_FAILED, "cannot remove %s", path_for_user(path));
}

bool tree_reset(const char *path, GError **error)
{
	return tree_remove(path, error) && directory_create(path, error);
}

#include "base/tree.h"

#include "base/files.h"
#include "base/interrupt.h"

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

// A link into the tree leads into the copy, and one out of it still leads to the same place.
static bool copy_link(const TreeEntry *entry, const TreeCopy *copy, const char *to, GError **error)
{
	g_autofree char *text = g_file_read_link(entry->path, NULL);
	if (!text)
		return true;
	g_autofree char *directory = g_path_get_dirname(entry->path);
	g_autofree char *destination = g_canonicalize_filename(text, directory);
	const char *inside = path_below(destination, copy->from);
	if (!inside)
		return file_symlink(destination, to, error);
	g_autofree char *moved = g_build_filename(copy->to, inside, NULL);
	return file_symlink(text[0] == '/' ? moved : text, to, error);
}

bool tree_copy_entry(TreeEntry *entry, void *tree_copy, GError **error)
{
	const TreeCopy *copy = tree_copy;
	g_autofree char *to = g_build_filename(copy->to, entry->relative, NULL);
	if (S_ISDIR(entry->status.st_mode))
		return interrupt_check(error) && directory_create(to, error);
	if (S_ISLNK(entry->status.st_mode))
		return copy_link(entry, copy, to, error);
	// What we cannot read, nothing that we run can need.
	return !S_ISREG(entry->status.st_mode) || access(entry->path, R_OK) != 0 || file_copy(entry->path, to, error);
}

bool tree_copy(const char *from, const char *to, GError **error)
{
	return tree_reset(to, error) && tree_walk(from, tree_copy_entry, &(TreeCopy){ from, to }, error);
}

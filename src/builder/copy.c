#include "builder/copy.h"

#include "base/interrupt.h"
#include "builder/cargo.h"
#include "builder/configured.h"
#include "builder/products.h"
#include "builder/workspace.h"

#include <unistd.h>

typedef struct {
	const char *from;
	const char *to;
	// For a copy of the sources:
	const Project *project;
	GHashTable *source_names;
	GPtrArray *commands;
} Copy;

static bool configure_again(const Copy *copy, const char *relative, GError **error)
{
	Strings *command = configured_move(copy->from, copy->to, relative, error);
	if (command)
		g_ptr_array_add(copy->commands, command);
	return command != NULL;
}

static bool is_wanted_binary(const Copy *copy, const TreeEntry *entry)
{
	FOR_EACH_STRING(binary, copy->project->binaries) {
		g_autofree char *path = g_canonicalize_filename(binary, copy->from);
		if (g_str_equal(path, entry->path))
			return true;
	}
	return false;
}

static bool holds_sources(const TreeEntry *entry)
{
	g_autofree char *lists = g_build_filename(entry->path, "CMakeLists.txt", NULL);
	return file_exists(lists);
}

static bool copy_source(TreeEntry *entry, void *context, GError **error)
{
	const Copy *copy = context;
	entry->prune = workspace_ignores(entry->name) || cargo_is_target_directory(entry) ||
		       g_strv_contains(STRV("CMakeFiles", CMAKE_CACHE), entry->name) || is_wanted_binary(copy, entry);
	if (!entry->prune && S_ISDIR(entry->status.st_mode) && configured_is_build_directory(entry->path)) {
		// Others belong to an editor, or to another configuration.
		bool used = strstr(copy->project->build, entry->name);
		if (used && !configure_again(copy, entry->relative, error))
			return false;
		entry->prune = !holds_sources(entry);
	}
	ProductKind kind = entry->prune ? PRODUCT_NONE : products_classify(entry, copy->source_names);
	if (entry->prune || kind == PRODUCT_OBJECTS)
		return true;
	if (!tree_copy_entry(entry, &(TreeCopy){ copy->from, copy->to }, error))
		return false;
	g_autofree char *to = g_build_filename(copy->to, entry->relative, NULL);
	if (S_ISREG(entry->status.st_mode) && !(entry->status.st_mode & S_IWUSR))
		chmod(to, (entry->status.st_mode & 0777) | S_IWUSR);
	// If the build knows how to make it, it will.
	if (kind == PRODUCT_POSSIBLE)
		products_set_time(to, LONG_AGO);
	return true;
}

GPtrArray *copy_sources(const Project *project, const char *to, GError **error)
{
	g_autoptr(GHashTable) source_names = string_set_new();
	products_add_source_names(source_names, project->root);
	g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	Copy copy = { project->root, to, project, source_names, commands };
	bool copied = tree_reset(to, error) &&
		      (!configured_is_build_directory(project->root) || configure_again(&copy, "", error)) &&
		      tree_walk(project->root, copy_source, &copy, error);
	return copied ? g_steal_pointer(&commands) : NULL;
}

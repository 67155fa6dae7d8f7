#include "optimize/guard.h"

#include "base/progress.h"
#include "base/shell.h"
#include "base/tree.h"

#include <stdint.h>
#include <unistd.h>

// Outside the work directory, which each run empties.
#define ASIDE_FOLDER "set-aside"

struct Guard {
	const char *root;
	char *aside;
	Strings *outputs; // Relative to the root.
	bool outputs_are_ours;
	GHashTable *snapshot; // The state of each file, by its relative path.
};

// One flat name for each path, so that a directory can be told from the files in it.
static char *aside_path(const Guard *guard, const char *output)
{
	g_autofree char *name = g_uri_escape_string(output, NULL, TRUE);
	return g_build_filename(guard->aside, name, NULL);
}

// With @overwrite, what is in their place is known to be a workload's.
static bool put_back(const Guard *guard, bool overwrite, GError **error)
{
	g_autoptr(Strings) names = directory_names(guard->aside);
	FOR_EACH_STRING(name, names) {
		g_autofree char *output = g_uri_unescape_string(name, NULL);
		g_autofree char *from = g_build_filename(guard->aside, name, NULL);
		g_autofree char *to = g_build_filename(guard->root, output, NULL);
		g_autofree char *displaced = g_strconcat(guard->aside, "-displaced/", name, NULL);
		if (file_exists(to) && !overwrite &&
		    !(tree_remove(displaced, error) && file_move(to, displaced, error)))
			return false;
		if (!tree_remove(to, error) || !file_move(from, to, error))
			return false;
	}
	return true;
}

static bool set_aside(const Guard *guard, GError **error)
{
	FOR_EACH_STRING(output, guard->outputs) {
		g_autofree char *from = g_build_filename(guard->root, output, NULL);
		g_autofree char *to = aside_path(guard, output);
		struct stat status;
		if (lstat(from, &status) == 0 && !file_move(from, to, error))
			return false;
	}
	return true;
}

static void add_outputs(Guard *guard, const GPtrArray *workloads)
{
	FOR_EACH(const Workload, workload, workloads) {
		FOR_EACH_STRING(output, workload->outputs) {
			g_autofree char *path = g_canonicalize_filename(output, guard->root);
			if (!shell_mentions(output, "TMP"))
				strings_add_once(guard->outputs, path_below(path, guard->root));
		}
	}
}

static bool record_state(TreeEntry *entry, void *context, GError **error G_GNUC_UNUSED)
{
	Guard *guard = context;
	entry->prune = workspace_ignores(entry->name) || strings_contain(guard->outputs, entry->relative);
	const struct stat *status = &entry->status;
	if (!entry->prune && !S_ISDIR(status->st_mode))
		g_hash_table_insert(guard->snapshot, g_strdup(entry->relative),
				    g_strdup_printf("%o %jd %jd.%ld", status->st_mode, (intmax_t)status->st_size,
						    (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec));
	return true;
}

static void take_snapshot(Guard *guard)
{
	guard->snapshot = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	tree_walk(guard->root, record_state, guard, NULL);
}

Guard *guard_new(const Project *project, const Workspace *workspace, GError **error)
{
	g_autoptr(Guard) guard = g_new(Guard, 1);
	*guard = (Guard){ .root = project->root,
			  .aside = workspace_path(workspace, ASIDE_FOLDER, NULL),
			  .outputs = strings_new() };
	add_outputs(guard, project->train);
	add_outputs(guard, project->test);
	// A directory goes before the files in it.
	strings_sort(guard->outputs);
	if (!put_back(guard, false, error) || !set_aside(guard, error))
		return NULL;
	guard->outputs_are_ours = true;
	take_snapshot(guard);
	return g_steal_pointer(&guard);
}

void guard_free(Guard *guard)
{
	FOR_EACH_STRING(output, guard->outputs) {
		g_autofree char *path = g_build_filename(guard->root, output, NULL);
		if (guard->outputs_are_ours)
			tree_remove(path, NULL);
	}
	g_autoptr(GError) error = NULL;
	if (!put_back(guard, guard->outputs_are_ours, &error))
		progress_warn("%s. The next `rehone optimize` will try again", error->message);
	g_free(guard->aside);
	g_ptr_array_unref(guard->outputs);
	g_clear_pointer(&guard->snapshot, g_hash_table_unref);
	g_free(guard);
}

// With @ours, only those that our own pipeline has open for writing.
static GHashTable *open_files(bool ours)
{
	GHashTable *paths = string_set_new();
	g_autoptr(Strings) processes = directory_names("/proc");
	FOR_EACH_STRING(process, processes) {
		g_autofree char *directory = g_build_filename("/proc", process, "fd", NULL);
		g_autoptr(Strings) descriptors =
			g_ascii_isdigit(process[0]) &&
					(!ours || getpgid((pid_t)g_ascii_strtoll(process, NULL, 10)) == getpgrp())
				? directory_names(directory)
				: strings_new();
		FOR_EACH_STRING(descriptor, descriptors) {
			g_autofree char *link = g_build_filename(directory, descriptor, NULL);
			struct stat status;
			char *path = !ours || (lstat(link, &status) == 0 && status.st_mode & S_IWUSR)
					     ? g_file_read_link(link, NULL)
					     : NULL;
			if (path)
				g_hash_table_add(paths, path);
		}
	}
	return paths;
}

Strings *guard_files_we_write(void)
{
	g_autoptr(GHashTable) paths = open_files(true);
	g_autofree const char **all = (const char **)g_hash_table_get_keys_as_array(paths, NULL);
	return strings_from(all);
}

static void add_differences(GHashTable *changed, GHashTable *these, GHashTable *others)
{
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, these);
	for (void *path, *state; g_hash_table_iter_next(&iterator, &path, &state);)
		if (g_strcmp0(g_hash_table_lookup(others, path), state) != 0)
			g_hash_table_add(changed, path);
}

Strings *guard_changes(Guard *guard)
{
	g_autoptr(GHashTable) before = guard->snapshot;
	take_snapshot(guard);
	g_autoptr(GHashTable) changed = g_hash_table_new(g_str_hash, g_str_equal);
	add_differences(changed, before, guard->snapshot);
	add_differences(changed, guard->snapshot, before);

	Strings *changes = strings_new();
	// Workloads leave no process, so a file that is open now is someone else's: an editor's, or a log of our
	// output.
	g_autoptr(GHashTable) in_use = g_hash_table_size(changed) ? open_files(false) : NULL;
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, changed);
	for (void *relative; g_hash_table_iter_next(&iterator, &relative, NULL);) {
		g_autofree char *path = g_build_filename(guard->root, relative, NULL);
		if (!g_hash_table_contains(in_use, path))
			strings_add(changes, relative);
	}
	strings_sort(changes);
	return changes;
}

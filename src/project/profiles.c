#include "project/profiles.h"

#include "base/files.h"
#include "base/text.h"
#include "base/tree.h"
#include "project/pointers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define DATA_SUFFIXES "gcda|profdata|order|fdata|functions"
#define TAKE_ALL "!*\n"
#define TAKE_POINTERS TAKE_ALL "*.gcda\n*.profdata\n*.order\n*.fdata\n*.functions\n"

char *profiles_folder(const Project *project, const char *toolchain)
{
	return g_build_filename(project->profiles_parent ? project->profiles_parent : project->root, PROFILES_FOLDER,
				toolchain, NULL);
}

static bool has_manifest(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL);
	return file_exists(path);
}

// The project may keep other things in profiles/.
static bool is_named_for_a_toolchain(const char *name)
{
	return name[0] != '.' && (strstr(name, "-gcc-") || strstr(name, "-clang-") || strstr(name, "-rustc-"));
}

bool profiles_is_ours(const char *relative)
{
	g_auto(GStrv) parts = g_strsplit(relative + (relative[0] == '/'), "/", 2);
	return parts[0] && parts[1] && is_named_for_a_toolchain(parts[0]) &&
	       g_regex_match_simple("^(manifest\\.json|\\.git\\w+|.*\\.(" DATA_SUFFIXES ")(\\.sha1)?)$", parts[1],
				    G_REGEX_RAW, 0);
}

const char *profiles_ignore_rules(const char *path, bool behind_pointers)
{
	g_autofree char *text = text_read(path, NULL);
	bool ours = !text || g_str_equal(text, TAKE_ALL) || g_str_equal(text, TAKE_POINTERS);
	return !ours ? NULL : behind_pointers ? TAKE_POINTERS : TAKE_ALL;
}

GPtrArray *profiles_load_all(const Project *project, GError **error)
{
	g_autoptr(Strings) fetched = pointers_fetch(project, NULL, error);
	if (!fetched)
		return NULL;
	g_autoptr(GPtrArray) manifests = g_ptr_array_new_with_free_func((GDestroyNotify)manifest_free);
	g_autofree char *top = profiles_folder(project, "");
	g_autoptr(Strings) names = directory_names(top);
	FOR_EACH_STRING(name, names) {
		g_autofree char *folder = profiles_folder(project, name);
		if (!is_named_for_a_toolchain(name) || !has_manifest(folder))
			continue;
		Manifest *manifest = manifest_load(folder, true, error);
		if (!manifest)
			return NULL;
		g_ptr_array_add(manifests, manifest);
		if (!g_str_equal(manifest->toolchain, name)) {
			fail(error, REHONE_ERROR_INPUT, "%s holds the profiles for %s. Give the folder that name",
			     path_for_user(folder), manifest->toolchain);
			return NULL;
		}
	}
	if (manifests->len > 0)
		return g_steal_pointer(&manifests);
	fail(error, REHONE_ERROR_INPUT,
	     "there are no profiles in %s. Run `rehone optimize` in the project's root first", top);
	return NULL;
}

bool profiles_complete_project(const GPtrArray *manifests, Project *project, GError **error)
{
	const Manifest *first = manifests->pdata[0];
	FOR_EACH(const Manifest, manifest, manifests)
		project->intercepts |= manifest->intercepts;
	if (!project->build) {
		FOR_EACH(const Manifest, manifest, manifests)
			if (g_strcmp0(manifest->build, first->build) != 0)
				return fail(
					error, REHONE_ERROR_INPUT,
					"the profiles for %s and %s were made by different commands. Say which to run, "
					"with --build or in " PROJECT_FILE,
					first->toolchain, manifest->toolchain);
		project->build = g_strdup(first->build);
	}
	if (!project->clean)
		project->clean = g_strdup(first->clean);
	if (project->binaries->len == 0)
		strings_add_all(project->binaries, strings_strv(first->binaries));
	return true;
}

static bool link_file(const char *from, const char *to, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(to);
	return directory_create(parent, error) && (link(from, to) == 0 || file_copy(from, to, error));
}

static bool carry_over_foreign_files(const char *folder, const char *fresh, GError **error)
{
	g_autoptr(GHashTable) ours = string_set_new();
	g_hash_table_add(ours, g_strdup(MANIFEST_FILE));
	g_autoptr(Manifest) old = has_manifest(folder) ? manifest_load(folder, false, error) : manifest_new("");
	if (!old)
		return false;
	FOR_EACH(const Step, step, old->steps) {
		FOR_EACH_STRING(name, step->files) {
			g_hash_table_add(ours, g_strdup(name));
			g_hash_table_add(ours, g_strconcat(name, POINTER_SUFFIX, NULL));
		}
	}

	g_autoptr(Strings) names = tree_files(folder);
	FOR_EACH_STRING(name, names) {
		g_autofree char *from = g_build_filename(folder, name, NULL);
		g_autofree char *to = g_build_filename(fresh, name, NULL);
		if (g_hash_table_contains(ours, name))
			continue;
		if (file_exists(to))
			return fail(error, REHONE_ERROR_INPUT,
				    "%s is not rehone's, and is in the way. Move it elsewhere", path_for_user(from));
		if (!link_file(from, to, error))
			return false;
	}
	return true;
}

// Projects often ignore *.gcda and *.profdata, or convert line ends; either would spoil the commit.
static bool write_git_rules(const char *folder, GError **error)
{
	g_autofree char *ignore = g_build_filename(folder, ".gitignore", NULL);
	g_autofree char *attributes = g_build_filename(folder, ".gitattributes", NULL);
	const char *rules = profiles_ignore_rules(ignore, false);
	return (!rules || file_write_text(ignore, rules, error)) &&
	       (file_exists(attributes) || file_write_text(attributes, "* -text\n", error));
}

// Leaves the old contents, if there were any, in @fresh.
static bool swap_in(const char *fresh, const char *folder, GError **error)
{
	if (!file_exists(folder))
		return file_move(fresh, folder, error);
	if (renameat2(AT_FDCWD, fresh, AT_FDCWD, folder, RENAME_EXCHANGE) == 0)
		return true;
	if (errno != EINVAL)
		return fail_errno(error, REHONE_ERROR_FAILED, "cannot replace %s", path_for_user(folder));
	// NFS cannot exchange two names.
	g_autofree char *old = g_strconcat(fresh, ".old", NULL);
	return tree_remove(old, error) && file_move(folder, old, error) && file_move(fresh, folder, error) &&
	       file_move(old, fresh, error);
}

bool profiles_store(const Project *project, const Manifest *manifest, GError **error)
{
	g_autofree char *folder = profiles_folder(project, manifest->toolchain);
	g_autofree char *fresh = profiles_folder(project, ".rehone-new");
	bool stored = tree_reset(fresh, error) && manifest_save(manifest, fresh, error) &&
		      carry_over_foreign_files(folder, fresh, error) && write_git_rules(fresh, error) &&
		      swap_in(fresh, folder, error);
	tree_remove(fresh, NULL);
	return stored;
}

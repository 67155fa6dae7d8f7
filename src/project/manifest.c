#include "project/manifest.h"

#include "base/files.h"
#include "base/shell.h"

enum {
	MANIFEST_FORMAT = 1,
};

Step *step_new(const char *stage, const char *folder)
{
	Step *step = g_rc_box_new0(Step);
	step->stage = g_strdup(stage);
	step->compile_flags = strings_new();
	step->link_flags = strings_new();
	step->bolt_flags = strings_new();
	step->folder = g_strdup(folder);
	step->files = strings_new();
	return step;
}

Step *step_ref(Step *step)
{
	return g_rc_box_acquire(step);
}

static void step_clear(void *pointer)
{
	Step *step = pointer;
	g_free(step->stage);
	g_ptr_array_unref(step->compile_flags);
	g_ptr_array_unref(step->link_flags);
	g_ptr_array_unref(step->bolt_flags);
	g_free(step->folder);
	g_free(step->made_under);
	g_ptr_array_unref(step->files);
}

void step_unref(Step *step)
{
	g_rc_box_release_full(step, step_clear);
}

Manifest *manifest_new(const char *toolchain)
{
	Manifest *manifest = g_new0(Manifest, 1);
	manifest->toolchain = g_strdup(toolchain);
	manifest->binaries = strings_new();
	manifest->links = strings_new();
	manifest->steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_unref);
	manifest->notes = json_object();
	return manifest;
}

Manifest *manifest_copy(const Manifest *manifest)
{
	Manifest *copy = manifest_new(manifest->toolchain);
	copy->build = g_strdup(manifest->build);
	copy->clean = g_strdup(manifest->clean);
	strings_add_all(copy->binaries, strings_strv(manifest->binaries));
	strings_add_all(copy->links, strings_strv(manifest->links));
	FOR_EACH(Step, step, manifest->steps)
		g_ptr_array_add(copy->steps, step_ref(step));
	json_object_update(copy->notes, manifest->notes);
	return copy;
}

void manifest_free(Manifest *manifest)
{
	g_free(manifest->toolchain);
	g_free(manifest->build);
	g_free(manifest->clean);
	g_ptr_array_unref(manifest->binaries);
	g_ptr_array_unref(manifest->links);
	g_ptr_array_unref(manifest->steps);
	json_decref(manifest->notes);
	g_free(manifest);
}

Step *manifest_step(const Manifest *manifest, const char *stage)
{
	FOR_EACH(Step, step, manifest->steps)
		if (g_str_equal(step->stage, stage))
			return step;
	return NULL;
}

char *manifest_label(const Manifest *manifest)
{
	g_autoptr(Strings) names = strings_new();
	FOR_EACH(const Step, step, manifest->steps)
		strings_add(names, step->stage);
	return strings_join(names, "+");
}

static void add_file_hashes(Strings *parts, const Step *step)
{
	g_autoptr(Strings) names = strings_copy(step->files);
	strings_sort(names);
	FOR_EACH_STRING(name, names) {
		g_autofree char *path = g_build_filename(step->folder, name, NULL);
		// No build reads the list of GCC's names.
		char *hash = g_str_has_suffix(name, ".functions") ? NULL : file_sha256(path, NULL);
		if (hash)
			g_ptr_array_add(parts, hash);
	}
}

static char *hash_of(const Strings *parts)
{
	g_autofree char *joined = strings_join(parts, "\n");
	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, joined, -1);
}

char *manifest_hash(const Manifest *manifest)
{
	g_autoptr(Strings) parts = strings_copy(manifest->links);
	FOR_EACH(const Step, step, manifest->steps) {
		const Strings *const lists[] = { step->compile_flags, step->link_flags, step->bolt_flags };
		for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
			strings_add(parts, step->stage);
			strings_add_all(parts, strings_strv(lists[i]));
		}
		add_file_hashes(parts, step);
	}
	return hash_of(parts);
}

char *manifest_profile_hash(const Manifest *manifest)
{
	g_autoptr(Strings) parts = strings_new();
	if (manifest_step(manifest, "pgo"))
		add_file_hashes(parts, manifest_step(manifest, "pgo"));
	return hash_of(parts);
}

static bool links_with_lto(const Manifest *manifest)
{
	FOR_EACH(const Step, step, manifest->steps)
		if (strings_have_prefix(step->link_flags, "-flto"))
			return true;
	return false;
}

Strings *manifest_flags(const Manifest *manifest, bool link, const char *folder, const char *root)
{
	g_autofree char *profiles_variable = g_strconcat("PROFILES=", folder, NULL);
	g_autofree char *root_variable = g_strconcat("ROOT=", root, NULL);
	Strings *flags = strings_new();
	FOR_EACH(const Step, step, manifest->steps) {
		FOR_EACH_STRING(flag, link ? step->link_flags : step->compile_flags) {
			g_autofree char *expanded = shell_expand(flag, STRV(profiles_variable, root_variable));
			// Stages repeat one another's -f flags. Others, such as -mllvm, belong to the word after them.
			bool repeated = g_str_has_prefix(flag, "-f") && !g_str_has_prefix(flag, "-flto") &&
					strings_contain(flags, expanded);
			if (!repeated && (!g_str_has_prefix(flag, LTO_OPTION) || links_with_lto(manifest)))
				strings_add(flags, expanded);
		}
	}
	return flags;
}

static bool fail_malformed(const char *path, GError **error)
{
	return fail(error, REHONE_ERROR_INPUT,
		    "%s is not a manifest that rehone wrote. Restore it from version control, or delete its folder and "
		    "run `rehone optimize`",
		    path_for_user(path));
}

static bool verify_file(const char *folder, const char *name, const char *stored_hash, GError **error)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	if (!file_exists(path))
		return fail(error, REHONE_ERROR_INPUT,
			    "%s is in the manifest, but missing. Was the whole folder committed?", path_for_user(path));
	g_autofree char *hash = file_sha256(path, error);
	return hash &&
	       (g_strcmp0(hash, stored_hash) == 0 ||
		fail(error, REHONE_ERROR_INPUT,
		     "%s has changed since it was stored: edited, cut short, or with other line ends. Restore it "
		     "from version control, or run `rehone optimize`",
		     path_for_user(path)));
}

static bool stays_in_folder(const char *name)
{
	g_autofree char *canonical = g_canonicalize_filename(name, "/folder");
	return g_strcmp0(path_below(canonical, "/folder"), name) == 0;
}

static bool read_step(Manifest *manifest, json_t *json, const char *path, bool verify, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	Step *step = step_new(json_get_text(json, "name"), folder);
	g_ptr_array_add(manifest->steps, step);
	step->made_under = g_strdup(json_get_text(json, "made_under"));
	if (!step->stage || !json_to_strings(json_object_get(json, "cflags"), step->compile_flags) ||
	    !json_to_strings(json_object_get(json, "ldflags"), step->link_flags) ||
	    !json_to_strings(json_object_get(json, "boltflags"), step->bolt_flags))
		return fail_malformed(path, error);
	const char *name;
	json_t *hash;
	json_object_foreach(json_object_get(json, "files"), name, hash) {
		if (!stays_in_folder(name))
			return fail_malformed(path, error);
		if (verify && !verify_file(folder, name, json_string_value(hash), error))
			return false;
		strings_add(step->files, name);
	}
	return true;
}

static bool read_manifest(Manifest *manifest, json_t *json, const char *path, bool verify, GError **error)
{
	json_int_t format = json_integer_value(json_object_get(json, "format"));
	if (format > MANIFEST_FORMAT)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s has format %lld, and this rehone reads up to %d. Upgrade rehone", path_for_user(path),
			    format, MANIFEST_FORMAT);
	json_t *steps = json_object_get(json, "stages");
	if (format < 1 || !manifest->toolchain || !json_is_array(steps) ||
	    !json_to_strings(json_object_get(json, "binaries"), manifest->binaries) ||
	    !json_to_strings(json_object_get(json, "links"), manifest->links))
		return fail_malformed(path, error);
	static const char *const notes[] = { "compiler", "gain", NOTE_COUNTS };
	for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
		json_object_set(manifest->notes, notes[i], json_object_get(json, notes[i]));
	manifest->intercepts = json_is_true(json_object_get(json, "intercept"));
	manifest->build = g_strdup(json_get_text(json, "build"));
	manifest->clean = g_strdup(json_get_text(json, "clean"));
	for (size_t i = 0; i < json_array_size(steps); i++)
		if (!read_step(manifest, json_array_get(steps, i), path, verify, error))
			return false;
	return true;
}

Manifest *manifest_load(const char *folder, bool verify, GError **error)
{
	g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL);
	json_auto_t *json = json_read(path, error);
	if (!json)
		return NULL;
	g_autoptr(Manifest) manifest = manifest_new(json_get_text(json, "toolchain"));
	return read_manifest(manifest, json, path, verify, error) ? g_steal_pointer(&manifest) : NULL;
}

static json_t *save_step(const Step *step, const char *folder, GError **error)
{
	json_auto_t *files = json_object();
	FOR_EACH_STRING(name, step->files) {
		g_autofree char *from = g_build_filename(step->folder, name, NULL);
		g_autofree char *to = g_build_filename(folder, name, NULL);
		g_autofree char *hash = file_copy(from, to, error) ? file_sha256(to, error) : NULL;
		if (!hash)
			return NULL;
		json_object_set_new_nocheck(files, name, json_string(hash));
	}
	return json_pack("{s:s, s:s*, s:o, s:o, s:o*, s:O}", "name", step->stage, "made_under", step->made_under,
			 "cflags", json_from_strings(step->compile_flags), "ldflags",
			 json_from_strings(step->link_flags), "boltflags",
			 step->bolt_flags->len ? json_from_strings(step->bolt_flags) : NULL, "files", files);
}

bool manifest_save(const Manifest *manifest, const char *folder, GError **error)
{
	json_auto_t *steps = json_array();
	FOR_EACH(const Step, step, manifest->steps)
		if (json_array_append_new(steps, save_step(step, folder, error)) != 0)
			return false;

	json_auto_t *json = json_pack("{s:i, s:s}", "format", MANIFEST_FORMAT, "toolchain", manifest->toolchain);
	json_object_update(json, manifest->notes);
	json_object_set_new(json, "build", json_text(manifest->build));
	json_object_set_new(json, "clean", json_text(manifest->clean));
	json_object_set_new(json, "intercept", json_boolean(manifest->intercepts));
	json_object_set_new(json, "binaries", json_from_strings(manifest->binaries));
	json_object_set_new(json, "links", json_from_strings(manifest->links));
	json_object_set(json, "stages", steps);
	g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL);
	return json_write(json, path, error);
}

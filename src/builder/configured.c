#include "builder/configured.h"

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"

#define MESON_OPTIONS "meson-private/cmd_line.txt"
#define MESON_INFO "meson-info/meson-info.json"

static bool holds(const char *directory, const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	return file_exists(path);
}

bool configured_is_build_directory(const char *path)
{
	return holds(path, CMAKE_CACHE) || holds(path, MESON_OPTIONS);
}

// The top of the tree as the build directory knows it, given its own @recorded path. The tree may have moved since,
// or been reached through a link.
static char *recorded_root(const char *recorded, const char *relative)
{
	size_t cut = *relative ? strlen(relative) + 1 : 0;
	bool fits = g_str_has_suffix(recorded, relative) && strlen(recorded) > cut;
	return g_strndup(recorded, strlen(recorded) - (fits ? cut : 0));
}

static Strings *move_cmake(const char *old, const char *to, const char *relative, GError **error)
{
	static const char key[] = "\nCMAKE_CACHEFILE_DIR:INTERNAL=";
	g_autofree char *old_path = g_build_filename(old, CMAKE_CACHE, NULL);
	g_autofree char *cache = text_read(old_path, error);
	if (!cache)
		return NULL;
	const char *entry = strstr(cache, key);
	g_autofree char *recorded =
		entry ? g_strndup(entry + strlen(key), strcspn(entry + strlen(key), "\n")) : g_strdup(old);
	g_autofree char *old_root = recorded_root(recorded, relative);
	g_autofree char *moved = text_replace(cache, old_root, to);
	g_autofree char *directory = g_build_filename(to, relative, NULL);
	g_autofree char *path = g_build_filename(directory, CMAKE_CACHE, NULL);
	return file_write_text(path, moved, error) ? strings_from(STRV("cmake", directory)) : NULL;
}

static Strings *move_meson(const char *old, const char *to, const char *relative, GError **error)
{
	g_autofree char *info_path = g_build_filename(old, MESON_INFO, NULL);
	json_auto_t *info = json_read(info_path, NULL);
	const char *build = json_get_text(json_object_get(info, "directories"), "build");
	const char *source = json_get_text(json_object_get(info, "directories"), "source");
	g_autofree char *old_root = build ? recorded_root(build, relative) : NULL;
	const char *below = source && old_root ? path_below(source, old_root) : NULL;

	g_autofree char *sources = g_build_filename(to, below, NULL);
	g_autofree char *directory = g_build_filename(to, relative, NULL);
	g_autofree char *old_options = g_build_filename(old, MESON_OPTIONS, NULL);
	g_autofree char *options = g_build_filename(directory, MESON_OPTIONS, NULL);
	return file_copy(old_options, options, error)
		       ? strings_from(STRV("meson", "setup", "--wipe", directory, sources))
		       : NULL;
}

Strings *configured_move(const char *from, const char *to, const char *relative, GError **error)
{
	g_autofree char *old = g_build_filename(from, relative, NULL);
	return holds(old, CMAKE_CACHE) ? move_cmake(old, to, relative, error) : move_meson(old, to, relative, error);
}

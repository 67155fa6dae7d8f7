#include "builder/stale.h"

#include "base/text.h"
#include "builder/cargo.h"
#include "builder/configured.h"
#include "builder/products.h"
#include "builder/workspace.h"
#include "elf/binary.h"

typedef struct {
	char *path;
	struct timespec modified;
	bool object; // Otherwise a file that we cannot be sure is a product.
} StaleFile;

struct Stale {
	const Journal *journal;
	GHashTable *source_names;
	GArray *files;
	bool aged;
};

static void add_file(Stale *stale, const char *path, bool object)
{
	struct stat status;
	if (stat(path, &status) == 0)
		g_array_append_val(stale->files, ((StaleFile){ g_strdup(path), status.st_mtim, object }));
}

static bool holds_stale_objects(const Stale *stale, const char *path)
{
	g_autoptr(GPtrArray) objects = objects_in_file(path);
	FOR_EACH(const Object, object, objects)
		if (!journal_find_object(stale->journal, object) && products_is_own(object, stale->source_names))
			return true;
	return false;
}

// For libtool, make tracks x.lo in place of x.o and .libs/x.o.
static void add_libtool_file(Stale *stale, const char *object)
{
	g_autofree char *beside = text_replace(object, "/.libs/", "/");
	g_autofree char *path = g_strdup_printf("%.*slo", (int)strlen(beside) - 1, beside);
	add_file(stale, path, false);
}

// CMake has the compiler's full path. It takes up the shim as a launcher when it next configures.
static void add_cmake_files(Stale *stale, const char *cache_path)
{
	g_autofree char *cache = text_read(cache_path, NULL);
	g_autofree char *directory = g_path_get_dirname(cache_path);
	static const char *const generated[] = { "build.ninja", "CMakeFiles/cmake.check_cache" };
	for (size_t i = 0; cache && !strstr(cache, SHIM_NAME) && i < G_N_ELEMENTS(generated); i++) {
		g_autofree char *path = g_build_filename(directory, generated[i], NULL);
		add_file(stale, path, false);
	}
}

// A program may be compiled and linked in one command, with no object in between.
static bool is_stale_program(const Stale *stale, const char *path)
{
	g_autoptr(Binary) binary = binary_open(path, NULL);
	g_autofree char *hash = binary && binary->header.e_type != ET_REL ? binary_code_hash(binary) : NULL;
	FOR_EACH(const Strings, link, stale->journal->links)
		if (g_strcmp0(fields_get(link, RECORD_HASH), hash) == 0)
			return false;
	return hash != NULL;
}

static bool visit(TreeEntry *entry, void *context, GError **error G_GNUC_UNUSED)
{
	Stale *stale = context;
	entry->prune = workspace_ignores(entry->name) || cargo_is_target_directory(entry) ||
		       g_str_has_prefix(entry->name, "CompilerId");
	if (g_str_equal(entry->name, CMAKE_CACHE))
		add_cmake_files(stale, entry->path);
	ProductKind kind = products_classify(entry, stale->source_names);
	if (kind == PRODUCT_POSSIBLE && is_stale_program(stale, entry->path))
		add_file(stale, entry->path, false);
	if (kind == PRODUCT_OBJECTS && holds_stale_objects(stale, entry->path)) {
		add_file(stale, entry->path, true);
		if (g_str_has_suffix(entry->name, ".o"))
			add_libtool_file(stale, entry->path);
	}
	return true;
}

static void stale_file_clear(void *file)
{
	g_free(((StaleFile *)file)->path);
}

Stale *stale_find(const char *root, const Journal *journal)
{
	g_autoptr(GHashTable) source_names = string_set_new();
	products_add_source_names(source_names, root);
	Stale *stale = g_new(Stale, 1);
	*stale = (Stale){ journal, source_names, g_array_new(FALSE, FALSE, sizeof(StaleFile)), false };
	g_array_set_clear_func(stale->files, stale_file_clear);
	tree_walk(root, visit, stale, NULL);
	return stale;
}

void stale_free(Stale *stale)
{
	for (guint i = 0; stale->aged && i < stale->files->len; i++) {
		const StaleFile *file = &g_array_index(stale->files, StaleFile, i);
		struct stat status;
		if (stat(file->path, &status) == 0 && status.st_mtim.tv_sec == LONG_AGO.tv_sec)
			products_set_time(file->path, file->modified);
	}
	g_array_unref(stale->files);
	g_free(stale);
}

bool stale_any(const Stale *stale)
{
	g_autoptr(Strings) objects = stale_since(stale, G_MININT64);
	return objects->len > 0;
}

void stale_age(Stale *stale)
{
	stale->aged = true;
	for (guint i = 0; i < stale->files->len; i++)
		products_set_time(g_array_index(stale->files, StaleFile, i).path, LONG_AGO);
}

Strings *stale_since(const Stale *stale, gint64 time_us)
{
	Strings *paths = strings_new();
	for (guint i = 0; i < stale->files->len; i++) {
		const StaleFile *file = &g_array_index(stale->files, StaleFile, i);
		if (file->object && time_in_microseconds(file->modified) > time_us)
			strings_add(paths, path_for_user(file->path));
	}
	return paths;
}

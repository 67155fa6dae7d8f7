#include "builder/products.h"

#include "builder/workspace.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

static bool add_name(TreeEntry *entry, void *names, GError **error G_GNUC_UNUSED)
{
	entry->prune = workspace_ignores(entry->name);
	g_hash_table_add(names, g_strdup(entry->name));
	return true;
}

void products_add_source_names(GHashTable *names, const char *root)
{
	tree_walk(root, add_name, names, NULL);
}

static bool any_is_in(const Strings *names, GHashTable *set)
{
	FOR_EACH_STRING(name, names)
		if (g_hash_table_contains(set, name))
			return true;
	return false;
}

bool products_is_own(const Object *object, GHashTable *source_names)
{
	g_autoptr(Strings) sources = object_source_names(object);
	return any_is_in(sources, source_names);
}

static bool holds_own_objects(const char *path, GHashTable *source_names)
{
	g_autoptr(GPtrArray) objects = objects_in_file(path);
	bool any = false;
	FOR_EACH(const Object, object, objects) {
		g_autoptr(Strings) sources = object_source_names(object);
		if (sources->len > 0 && !any_is_in(sources, source_names))
			return false;
		any |= sources->len > 0;
	}
	return any;
}

static bool is_elf(const char *path)
{
	g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
	char magic[SELFMAG];
	return fd >= 0 && read(fd, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
}

ProductKind products_classify(const TreeEntry *entry, GHashTable *source_names)
{
	const char *suffix = strrchr(entry->name, '.');
	if (!S_ISREG(entry->status.st_mode))
		return PRODUCT_NONE;
	if (suffix && g_strv_contains(STRV(".o", ".obj", ".os", ".lo", ".a"), suffix))
		return holds_own_objects(entry->path, source_names) ? PRODUCT_OBJECTS : PRODUCT_POSSIBLE;
	if (suffix && g_strv_contains(STRV(".la", ".gch", ".pch"), suffix))
		return PRODUCT_POSSIBLE;
	bool may_be_linked = (entry->status.st_mode & S_IXUSR) || strstr(entry->name, ".so");
	return may_be_linked && is_elf(entry->path) ? PRODUCT_POSSIBLE : PRODUCT_NONE;
}

bool products_set_time(const char *path, struct timespec time)
{
	return utimensat(AT_FDCWD, path, (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, time }, 0) == 0;
}

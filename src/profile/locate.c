#include "profile/locate.h"

#include "elf/apk.h"
#include "elf/debug_file.h"
#include "profile/perf/features.h"

#include <fcntl.h>
#include <link.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>

bool build_ids_equal(const char *a, const char *b)
{
	g_autofree char *padded_a = a ? build_id_padded(a) : NULL;
	g_autofree char *padded_b = b ? build_id_padded(b) : NULL;
	return a && b && g_str_equal(padded_a, padded_b);
}

char *perf_cache_of(const char *build_id)
{
	const char *home = g_getenv("HOME");
	return g_strdup_printf("%s/.debug/.build-id/%.2s/%s", home ? home : "", build_id, build_id + 2);
}

static void add_copies(const Origin *origin, const char *path, Strings *places)
{
	FOR_EACH_STRING(directory, origin->directories) {
		g_ptr_array_add(places, g_build_filename(directory, path, NULL));
		g_ptr_array_add(places, g_build_filename(directory, path_name(path), NULL));
	}
}

char *origin_find_file(const Origin *origin, const char *path, bool here_too)
{
	g_autoptr(Strings) places = strings_new();
	add_copies(origin, path, places);
	if (here_too)
		strings_add(places, path);
	FOR_EACH_STRING(place, places)
		if (g_file_test(place, G_FILE_TEST_IS_REGULAR))
			return g_strdup(place);
	return NULL;
}

static Binary *open_own_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	g_autoptr(GBytes) bytes =
		header ? g_bytes_new(header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize) : NULL;
	return bytes ? binary_from_bytes(bytes, VDSO) : NULL;
}

static Binary *open_place(const char *path)
{
	if (g_str_equal(path, VDSO))
		return open_own_vdso();
	g_auto(GStrv) parts = g_strsplit(path, APK_SEPARATOR, 2);
	bool whole = g_file_test(path, G_FILE_TEST_IS_REGULAR);
	if (whole || !parts[0] || !parts[1] || !g_file_test(parts[0], G_FILE_TEST_IS_REGULAR))
		return whole ? binary_open(path, NULL) : NULL;
	g_autoptr(GBytes) apk = file_read(parts[0], NULL);
	g_autoptr(GBytes) member = apk ? apk_member(apk, parts[1]) : NULL;
	return member ? binary_from_bytes(member, path) : NULL;
}

// Takes ownership of @binary.
static void adopt(Module *module, Binary *binary)
{
	g_ptr_array_add(module->files, binary);
	if (!module->code && binary_code_size(binary) > 0)
		module->code = binary;
	if (!module->symbols && binary_find_section(binary, SHT_SYMTAB, &(Section){ 0 }))
		module->symbols = binary;
	if (!module->debug &&
	    (binary_has_section_prefix(binary, ".debug_info") || binary_has_section_prefix(binary, ".debug_frame")))
		module->debug = binary;
}

static bool is_recorded_build(const Module *module, const Binary *binary)
{
	g_autofree char *id = module->build_id ? binary_build_id(binary) : NULL;
	return module->build_id ? build_ids_equal(id, module->build_id)
				: !module->code || binary_is_same_build(module->code, binary);
}

static void set_problem(Module *module, char *problem)
{
	g_free(module->problem);
	module->problem = problem;
}

static void try_places(Module *module, const Strings *places)
{
	FOR_EACH_STRING(place, places) {
		g_autoptr(Binary) binary = module->code && module->symbols && module->debug ? NULL : open_place(place);
		if (binary && is_recorded_build(module, binary))
			adopt(module, g_steal_pointer(&binary));
		else if (binary && !module->files->len && !module->problem)
			set_problem(module, g_strdup_printf("%s is another build, so its symbols are refused", place));
	}
}

// Without a build id, only the very file that was mapped will do. A new file may get the inode of an old one.
static bool is_mapped_file(const Module *module)
{
	g_autofree char *path = g_strndup(module->path, strcspn(module->path, "!"));
	g_auto(Descriptor) fd = open(file_exists(module->path) ? module->path : path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	long generation = 0;
	return fd >= 0 && fstat(fd, &status) == 0 && (guint32)status.st_ino == (guint32)module->inode &&
	       time_in_microseconds(status.st_mtim) <= time_in_microseconds(module->origin->file->status.st_mtim) &&
	       (!module->generation || ioctl(fd, FS_IOC_GETVERSION, &generation) != 0 ||
		(guint32)generation == (guint32)module->generation);
}

static void try_own_path(Module *module)
{
	g_autoptr(Binary) binary = open_place(module->path);
	bool vdso = g_str_equal(module->path, VDSO);
	if (!binary)
		set_problem(module, g_strdup("it is not there. Name a directory that has it with --symfs"));
	else if (module->build_id ? is_recorded_build(module, binary)
		 : vdso		  ? origin_is_here(module->origin)
				  : is_mapped_file(module))
		adopt(module, g_steal_pointer(&binary));
	else
		set_problem(module,
			    g_strdup(module->build_id || module->inode
					     ? "the file there is another build, so its symbols are refused. "
					       "Name a directory that has the recorded one with --symfs"
					     : "the recording has no build id for it. Vouch for a copy with --symfs"));
}

static Strings *places_of_copies(const Module *module)
{
	const Origin *origin = module->origin;
	Strings *places = strings_new();
	g_autofree char *padded = module->build_id ? build_id_padded(module->build_id) : NULL;
	const char *listed = padded ? g_hash_table_lookup(origin->listed, padded) : NULL;
	if (listed) {
		strings_add(places, listed);
		strings_addf(places, "%s.debug", listed);
	}
	add_copies(origin, module->path, places);
	const char *member = strstr(module->path, APK_SEPARATOR);
	g_autofree char *apk = member ? g_strndup(module->path, (size_t)(member - module->path)) : NULL;
	FOR_EACH_STRING(directory, origin->directories) {
		if (apk)
			strings_addf(places, "%s/%s%s", directory, path_name(apk), member);
		if (module->build_id)
			strings_addf(places, "%s/.build-id/%.2s/%s.debug", directory, module->build_id,
				     module->build_id + 2);
		strings_addf(places, "%s/%s.debug", directory, module->path);
		strings_addf(places, "%s/%s.debug", directory, path_name(module->path));
	}
	return places;
}

void module_find_files(Module *module)
{
	if (module->files)
		return;
	module->files = g_ptr_array_new_with_free_func((GDestroyNotify)binary_free);
	if (module->kind != MODULE_FILE)
		return;
	g_autoptr(Strings) copies = places_of_copies(module);
	try_places(module, copies);
	g_autofree char *refusal = g_steal_pointer(&module->problem);
	bool copied = module->files->len > 0;
	if (!module->code || !module->debug)
		try_own_path(module);
	if (copied || module->files->len)
		set_problem(module, NULL);
	else if (refusal)
		set_problem(module, g_steal_pointer(&refusal));

	g_autoptr(Strings) others = module->code ? debug_file_places(module->code) : strings_new();
	if (module->build_id) {
		g_autofree char *cache = perf_cache_of(module->build_id);
		static const char *const names[] = { "elf", "debug", "vdso" };
		for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
			strings_addf(others, "%s/%s", cache, names[i]);
	}
	try_places(module, others);
	module->replaced = module->problem && module->files->len;
	if (module->replaced) {
		const char *cause = file_exists(module->path) ? "the file there is another build" : "it is not there";
		set_problem(module, g_strdup_printf("%s, so perf's copy in ~/.debug is used", cause));
	}
}

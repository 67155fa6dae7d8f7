#include "profile/module.h"

#include "base/text.h"
#include "profile/locate.h"
#include "profile/perf/features.h"

#include <sys/utsname.h>

// Its lines are 0xBUILD-ID=PATH.
static void add_directory(Origin *origin, const char *directory)
{
	strings_add(origin->directories, directory);
	g_autofree char *path = g_build_filename(directory, BUILD_ID_LIST, NULL);
	g_autofree char *text = text_read(path, NULL);
	char *rest = text;
	for (char *line; text && (line = text_next_line(&rest));) {
		char *id = g_strstrip(strsep(&line, "="));
		if (line && g_ascii_strncasecmp(id, "0x", 2) == 0)
			g_hash_table_insert(origin->listed, build_id_padded(id + 2),
					    g_build_filename(directory, g_strstrip(line), NULL));
	}
}

Origin *origin_new(PerfFile *file, char **directories, const char *kallsyms)
{
	Origin *origin = g_new(Origin, 1);
	*origin = (Origin){ file, strings_new(), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
			    g_strdup(kallsyms) };
	for (; directories && *directories; directories++)
		add_directory(origin, *directories);
	static const char *const places[] = { "../" BINARY_CACHE, "../../" BINARY_CACHE };
	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		g_autofree char *absolute = g_canonicalize_filename(file->path, NULL);
		g_autofree char *cache = g_canonicalize_filename(places[i], absolute);
		if (g_file_test(cache, G_FILE_TEST_IS_DIR))
			add_directory(origin, cache);
	}
	return origin;
}

void origin_free(Origin *origin)
{
	perf_file_free(origin->file);
	g_ptr_array_unref(origin->directories);
	g_hash_table_unref(origin->listed);
	g_free(origin->kallsyms);
	g_free(origin);
}

bool origin_is_here(const Origin *origin)
{
	const PerfFile *file = origin->file;
	struct utsname here;
	if (!file->host)
		return file->cut_short && !file->simpleperf;
	return uname(&here) == 0 && g_str_equal(file->host, here.nodename) &&
	       g_strcmp0(file->kernel_release, here.release) == 0;
}

Module *module_new(const Origin *origin, const char *path)
{
	Module *module = g_new0(Module, 1);
	module->origin = origin;
	module->shown_path = module->path = g_strdup(path);
	module->build_id = g_strdup(g_hash_table_lookup(origin->file->build_ids, path));
	module->stored = g_hash_table_lookup(origin->file->stored_files, path);
	module->locations = g_array_new(FALSE, FALSE, sizeof(guint32));
	return module;
}

void module_free(Module *module)
{
	g_clear_pointer(&module->source, source_free);
	g_clear_pointer(&module->unwind_tables, unwind_tables_free);
	g_clear_pointer(&module->files, g_ptr_array_unref);
	id_table_clear(&module->addresses);
	g_array_unref(module->locations);
	g_free(module->path);
	g_free(module->build_id);
	g_free(module->anchor);
	g_free(module->problem);
	g_free(module);
}

// A file of debug information has lost its offsets, but the mapping is its code, rounded out to whole pages.
static bool address_by_mapping(const Module *module, guint64 address, guint64 *elf_address)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(module->symbols->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		for (guint64 page = 4096; page <= 65536; page *= 4) {
			guint64 start = segment.p_vaddr / page * page;
			*elf_address = address - module->mapped_offset + start;
			if ((segment.p_vaddr + segment.p_memsz + page - 1) / page * page - start == module->mapped_size)
				return true;
		}
	}
	return false;
}

bool module_elf_address(Module *module, guint64 address, guint64 *elf_address)
{
	module_find_files(module);
	if (!module->code)
		return module->symbols && address_by_mapping(module, address, elf_address);
	for (guint i = 0; i < module->code->segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(module->code->segments, GElf_Phdr, i);
		*elf_address = address - segment->p_offset + segment->p_vaddr;
		if (address - segment->p_offset < segment->p_filesz)
			return true;
	}
	return false;
}

void module_find_source(Module *module, guint64 address, GArray *frames)
{
	bool placed = module_elf_address(module, address, &address);
	if (module->debug && !module->source)
		module->source = source_open(module->debug);
	if (placed && module->source)
		source_find(module->source, address, frames);
	else
		g_array_append_val(frames, (SourceFrame){ 0 });
}

const UnwindRule *module_find_unwind_rule(Module *module, guint64 address)
{
	bool placed = module_elf_address(module, address, &address);
	if (!module->unwind_tables)
		module->unwind_tables = unwind_tables_open(module->code, module->debug);
	return unwind_rule_find(module->unwind_tables, placed ? address : G_MAXUINT64);
}

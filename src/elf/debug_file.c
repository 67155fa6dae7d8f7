#include "elf/debug_file.h"

#include "base/files.h"
#include "base/lists.h"

#define DEBUG_ROOT "/usr/lib/debug"

char *binary_build_id(const Binary *binary)
{
	for (Section section = { 0 }; binary_next_section(binary, &section);) {
		Elf_Data *data = section.header.sh_type == SHT_NOTE ? elf_getdata(section.handle, NULL) : NULL;
		GElf_Nhdr note;
		size_t name;
		size_t id;
		for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &id));) {
			if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof "GNU" || note.n_descsz == 0)
				continue;
			GString *hex = g_string_new(NULL);
			for (size_t i = 0; i < note.n_descsz; i++)
				g_string_append_printf(hex, "%02x", ((const guint8 *)data->d_buf)[id + i]);
			return g_string_free(hex, FALSE);
		}
	}
	return NULL;
}

static Strings *places_to_look(const Binary *binary)
{
	Strings *places = strings_from(STRV(binary->path));
	g_autofree char *id = binary_build_id(binary);
	if (id)
		strings_addf(places, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2);
	g_autofree char *real = path_resolve(binary->path);
	g_autofree char *directory = g_path_get_dirname(real ? real : binary->path);
	for (Section section = { 0 }; binary_next_section(binary, &section);) {
		const Elf_Data *link =
			g_str_equal(section.name, ".gnu_debuglink") ? elf_rawdata(section.handle, NULL) : NULL;
		g_autofree char *name = link && link->d_buf ? g_strndup(link->d_buf, link->d_size) : NULL;
		if (name) {
			strings_addf(places, "%s/%s", directory, name);
			strings_addf(places, "%s/.debug/%s", directory, name);
			strings_addf(places, DEBUG_ROOT "%s/%s", directory, name);
		}
	}
	return places;
}

// Without build ids, the layout of the code is all there is to go by.
static char *identity_of(const Binary *binary)
{
	g_autofree char *id = binary_build_id(binary);
	GString *identity = g_string_new(id);
	for (Section section = { 0 }; binary_next_section(binary, &section);)
		if (section.header.sh_flags & SHF_EXECINSTR)
			g_string_append_printf(identity, " %" G_GUINT64_FORMAT "+%" G_GUINT64_FORMAT,
					       section.header.sh_addr, section.header.sh_size);
	return g_string_free(identity, FALSE);
}

// Linking with and without -s gives two build ids for the same code.
static bool is_same_build(const Binary *a, const Binary *b)
{
	g_autofree char *identity_a = identity_of(a);
	g_autofree char *identity_b = identity_of(b);
	if (g_str_equal(identity_a, identity_b))
		return true;
	g_autofree char *code_a = binary_code_hash(a);
	g_autofree char *code_b = binary_code_hash(b);
	return g_str_equal(code_a, code_b);
}

static Binary *open_symbols(const Binary *binary, const char *path, GError **error)
{
	g_autoptr(Binary) symbols = binary_open(path, error);
	if (!symbols)
		return NULL;

	if (!binary_find_section(symbols, SHT_SYMTAB, &(Section){ 0 }))
		fail(error, REHONE_ERROR_INPUT, "%s has no symbol table", path_for_user(path));
	else if (!is_same_build(binary, symbols))
		fail(error, REHONE_ERROR_INPUT, "%s has the symbols of another build than %s", path_for_user(path),
		     path_for_user(binary->path));
	else
		return g_steal_pointer(&symbols);
	return NULL;
}

Binary *debug_file_open(const Binary *binary, const char *named, GError **error)
{
	if (named)
		return open_symbols(binary, named, error);
	g_autoptr(Strings) places = places_to_look(binary);
	FOR_EACH_STRING(path, places) {
		Binary *symbols = open_symbols(binary, path, NULL);
		if (symbols)
			return symbols;
	}
	fail(error, REHONE_ERROR_INPUT, "%s is stripped. Name the file that has its symbols with --symbols",
	     path_for_user(binary->path));
	return NULL;
}

#include "elf/debug_file.h"

#include "base/files.h"
#include "base/text.h"

#include <lzma.h>

#define DEBUG_ROOT "/usr/lib/debug"

enum {
	LARGEST_INNER_FILE = 1 << 30,
};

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
			return text_hex((const guint8 *)data->d_buf + id, note.n_descsz);
		}
	}
	return NULL;
}

Strings *debug_file_places(const Binary *binary)
{
	Strings *places = strings_new();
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
bool binary_is_same_build(const Binary *a, const Binary *b)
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
	else if (!binary_is_same_build(binary, symbols))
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
	g_autoptr(Strings) places = debug_file_places(binary);
	g_ptr_array_insert(places, 0, g_strdup(binary->path));
	FOR_EACH_STRING(path, places) {
		Binary *symbols = open_symbols(binary, path, NULL);
		if (symbols)
			return symbols;
	}
	fail(error, REHONE_ERROR_INPUT, "%s is stripped. Name the file that has its symbols with --symbols",
	     path_for_user(binary->path));
	return NULL;
}

Binary *debug_file_unpack_inner(const Binary *binary)
{
	Section section;
	const Elf_Data *packed = binary_find_named_section(binary, ".gnu_debugdata", &section)
					 ? elf_rawdata(section.handle, NULL)
					 : NULL;
	lzma_stream stream = LZMA_STREAM_INIT;
	if (!packed || !packed->d_buf || lzma_stream_decoder(&stream, LARGEST_INNER_FILE, 0) != LZMA_OK)
		return NULL;
	stream.next_in = packed->d_buf;
	stream.avail_in = packed->d_size;
	GByteArray *plain = g_byte_array_new();
	lzma_ret status = LZMA_OK;
	while (status == LZMA_OK && plain->len < LARGEST_INNER_FILE) {
		g_byte_array_set_size(plain, 2 * plain->len + 65536);
		stream.next_out = plain->data + stream.total_out;
		stream.avail_out = plain->len - stream.total_out;
		status = lzma_code(&stream, LZMA_FINISH);
	}
	g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(g_byte_array_set_size(plain, (guint)stream.total_out));
	lzma_end(&stream);
	return status == LZMA_STREAM_END ? binary_from_bytes(bytes, binary->path) : NULL;
}

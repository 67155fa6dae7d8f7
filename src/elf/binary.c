#include "elf/binary.h"

#include "base/files.h"

#include <xxhash.h>

Binary *binary_from_bytes(GBytes *bytes, const char *path)
{
	size_t size;
	const void *data = g_bytes_get_data(bytes, &size);
	if (size < SELFMAG || memcmp(data, ELFMAG, SELFMAG) != 0)
		return NULL;
	elf_version(EV_CURRENT);
	g_autoptr(Binary) binary = g_new0(Binary, 1);
	binary->path = g_strdup(path);
	binary->bytes = g_bytes_ref(bytes);
	binary->elf = elf_memory((char *)data, size);
	binary->segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_offset <= size &&
		    segment.p_filesz <= size - segment.p_offset)
			g_array_append_val(binary->segments, segment);
	return gelf_getehdr(binary->elf, &binary->header) ? g_steal_pointer(&binary) : NULL;
}

Binary *binary_open(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	Binary *binary = bytes ? binary_from_bytes(bytes, path) : NULL;
	if (bytes && !binary)
		fail(error, REHONE_ERROR_INPUT, "%s is not an ELF file. Name the linked program or shared library",
		     path_for_user(path));
	return binary;
}

void binary_free(Binary *binary)
{
	elf_end(binary->elf);
	g_array_unref(binary->segments);
	g_bytes_unref(binary->bytes);
	g_free(binary->path);
	g_free(binary);
}

bool binary_next_section(const Binary *binary, Section *section)
{
	size_t names;
	section->handle = elf_nextscn(binary->elf, section->handle);
	if (!section->handle || !gelf_getshdr(section->handle, &section->header) ||
	    elf_getshdrstrndx(binary->elf, &names) != 0)
		return false;
	const char *name = elf_strptr(binary->elf, names, section->header.sh_name);
	section->name = name ? name : "";
	return true;
}

bool binary_find_section(const Binary *binary, GElf_Word type, Section *section)
{
	for (*section = (Section){ 0 }; binary_next_section(binary, section);)
		if (section->header.sh_type == type)
			return true;
	return false;
}

bool binary_find_named_section(const Binary *binary, const char *name, Section *section)
{
	for (*section = (Section){ 0 }; binary_next_section(binary, section);)
		if (g_str_equal(section->name, name))
			return true;
	return false;
}

bool binary_has_section_prefix(const Binary *binary, const char *prefix)
{
	for (Section section = { 0 }; binary_next_section(binary, &section);)
		if (g_str_has_prefix(section.name, prefix))
			return true;
	return false;
}

static const Elf_Data *loaded_contents(const Section *section, bool code)
{
	GElf_Xword flags = section->header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR);
	bool wanted = flags == (code ? SHF_ALLOC | SHF_EXECINSTR : SHF_ALLOC);
	const Elf_Data *data = wanted ? elf_rawdata(section->handle, NULL) : NULL;
	return data && data->d_buf ? data : NULL;
}

bool binary_holds_text(const Binary *binary, const char *text)
{
	for (Section section = { 0 }; binary_next_section(binary, &section);) {
		const Elf_Data *data = loaded_contents(&section, false);
		if (data && memmem(data->d_buf, data->d_size, text, strlen(text)))
			return true;
	}
	return false;
}

guint64 binary_code_size(const Binary *binary)
{
	guint64 size = 0;
	for (Section section = { 0 }; binary_next_section(binary, &section);)
		size += loaded_contents(&section, true) ? section.header.sh_size : 0;
	return size;
}

char *binary_code_hash(const Binary *binary)
{
	guint64 hash = 0;
	for (Section section = { 0 }; binary_next_section(binary, &section);) {
		const Elf_Data *data = loaded_contents(&section, true);
		if (data)
			hash = XXH3_64bits_withSeed(data->d_buf, data->d_size, hash);
	}
	return g_strdup_printf("%016" G_GINT64_MODIFIER "x", hash);
}

const GElf_Phdr *binary_segment(const Binary *binary, guint64 address)
{
	for (guint i = 0; i < binary->segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(binary->segments, GElf_Phdr, i);
		if (address - segment->p_vaddr < segment->p_filesz)
			return segment;
	}
	return NULL;
}

bool binary_file_offset(const Binary *binary, guint64 address, guint64 *offset)
{
	const GElf_Phdr *segment = binary_segment(binary, address);
	*offset = segment ? address - segment->p_vaddr + segment->p_offset : 0;
	return segment != NULL;
}

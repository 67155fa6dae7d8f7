// An ELF file of any architecture.
#pragma once

#include "base/error.h"

#include <gelf.h>

typedef struct {
	char *path;
	GBytes *bytes;
	Elf *elf;
	GElf_Ehdr header;
	GArray *segments; // The GElf_Phdr of each PT_LOAD.
} Binary;

Binary *binary_open(const char *path, GError **error);
// Returns NULL if @bytes are not ELF.
Binary *binary_from_bytes(GBytes *bytes, const char *path);
void binary_free(Binary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binary, binary_free)

typedef struct {
	Elf_Scn *handle; // NULL before the first.
	GElf_Shdr header;
	const char *name;
} Section;

// Steps through the sections: `for (Section s = { 0 }; binary_next_section(binary, &s);)`.
bool binary_next_section(const Binary *binary, Section *section);
bool binary_find_section(const Binary *binary, GElf_Word type, Section *section);
bool binary_find_named_section(const Binary *binary, const char *name, Section *section);
bool binary_has_section_prefix(const Binary *binary, const char *prefix);

// Whether the bytes of @text occur in the parts that are loaded.
bool binary_holds_text(const Binary *binary, const char *text);
guint64 binary_code_size(const Binary *binary);
// Identifies the code, and so survives copying and stripping.
char *binary_code_hash(const Binary *binary);
// The segment that loads @address from the file, or NULL.
const GElf_Phdr *binary_segment(const Binary *binary, guint64 address);
bool binary_file_offset(const Binary *binary, guint64 address, guint64 *offset);

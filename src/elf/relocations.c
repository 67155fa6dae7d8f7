#include "elf/relocations.h"

#include "base/cursor.h"

enum {
	SECTION_RELR = 19,
	SECTION_ANDROID_REL = 0x60000001,
	SECTION_ANDROID_RELA = 0x60000002,
	SECTION_ANDROID_RELR = 0x6fffff00,
};

guint binary_word_size(const Binary *binary)
{
	return binary->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
}

static Cursor cursor_at(const Binary *binary, guint64 offset)
{
	Cursor cursor = cursor_over(binary->bytes);
	cursor.swapped = (binary->header.e_ident[EI_DATA] == ELFDATA2MSB) != (G_BYTE_ORDER == G_BIG_ENDIAN);
	cursor_seek(&cursor, offset);
	return cursor;
}

static guint64 next_word(const Binary *binary, Cursor *cursor)
{
	return binary_word_size(binary) == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
}

guint64 binary_read_word(const Binary *binary, guint64 address)
{
	guint64 offset;
	if (!binary_file_offset(binary, address, &offset))
		return 0;
	Cursor cursor = cursor_at(binary, offset);
	return next_word(binary, &cursor);
}

static void add_in_place(const Binary *binary, GArray *relocations, guint64 place)
{
	g_array_append_val(relocations, ((Relocation){ place, binary_read_word(binary, place), false }));
}

// An even word is a place. An odd one is a bitmap of the words that follow it.
static void read_packed(const Binary *binary, const Section *section, GArray *relocations)
{
	guint word_size = binary_word_size(binary);
	Cursor file = cursor_at(binary, section->header.sh_offset);
	Cursor words = cursor_take(&file, section->header.sh_size / word_size, word_size);
	for (guint64 next = 0; !words.broken && cursor_left(&words) > 0;) {
		guint64 word = next_word(binary, &words);
		if (word % 2 == 0) {
			add_in_place(binary, relocations, word);
			next = word + word_size;
			continue;
		}
		for (guint bit = 1; bit < 8 * word_size; bit++, next += word_size)
			if (word >> bit & 1)
				add_in_place(binary, relocations, next);
	}
}

static bool is_copy(const Binary *binary, const GElf_Rela *entry)
{
	static const guint copies[][2] = { { EM_X86_64, R_X86_64_COPY },   { EM_386, R_386_COPY },
					   { EM_AARCH64, R_AARCH64_COPY }, { EM_ARM, R_ARM_COPY },
					   { EM_MIPS, R_MIPS_COPY },	   { EM_RISCV, R_RISCV_COPY } };
	for (size_t i = 0; i < G_N_ELEMENTS(copies); i++)
		if (binary->header.e_machine == copies[i][0])
			return GELF_R_TYPE(entry->r_info) == copies[i][1];
	return false;
}

static void read_table(const Binary *binary, const Section *section, GArray *relocations)
{
	Section symbols;
	Elf_Data *symbol_data =
		binary_find_section(binary, SHT_DYNSYM, &symbols) ? elf_getdata(symbols.handle, NULL) : NULL;
	Elf_Data *data = elf_getdata(section->handle, NULL);
	bool has_addends = section->header.sh_type == SHT_RELA;
	GElf_Rela entry = { 0 };
	GElf_Rel plain;
	for (int i = 0; has_addends ? gelf_getrela(data, i, &entry) != NULL : gelf_getrel(data, i, &plain) != NULL;
	     i++) {
		if (!has_addends)
			entry = (GElf_Rela){ plain.r_offset, plain.r_info,
					     (GElf_Sxword)binary_read_word(binary, plain.r_offset) };
		GElf_Sym symbol = { 0 };
		bool relative = GELF_R_SYM(entry.r_info) == 0;
		if (!relative)
			gelf_getsym(symbol_data, (int)GELF_R_SYM(entry.r_info), &symbol);
		guint64 target =
			relative || symbol.st_shndx != SHN_UNDEF ? symbol.st_value + (guint64)entry.r_addend : 0;
		g_array_append_val(relocations, ((Relocation){ entry.r_offset, target, is_copy(binary, &entry) }));
	}
}

GArray *relocations_read(const Binary *binary)
{
	GArray *relocations = g_array_new(FALSE, FALSE, sizeof(Relocation));
	for (Section section = { 0 }; binary_next_section(binary, &section);) {
		GElf_Word type = section.header.sh_flags & SHF_ALLOC ? section.header.sh_type : SHT_NULL;
		if (type == SECTION_RELR || type == SECTION_ANDROID_RELR)
			read_packed(binary, &section, relocations);
		else if (type == SHT_REL || type == SHT_RELA)
			read_table(binary, &section, relocations);
	}
	return relocations;
}

bool section_is_for_loader(const Section *section)
{
	static const GElf_Word types[] = { SHT_REL,
					   SHT_RELA,
					   SECTION_RELR,
					   SECTION_ANDROID_REL,
					   SECTION_ANDROID_RELA,
					   SECTION_ANDROID_RELR,
					   SHT_DYNAMIC,
					   SHT_GNU_HASH,
					   SHT_GNU_verneed,
					   SHT_INIT_ARRAY };
	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		if (section->header.sh_type == types[i])
			return section->header.sh_flags & SHF_ALLOC;
	return false;
}

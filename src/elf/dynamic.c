#include "elf/dynamic.h"

#include "elf/relocations.h"
#include "elf/symbols.h"

enum {
	VERSION_INDEX_MASK = 0x7fff,
};

Strings *dynamic_strings(const Binary *binary, GElf_Sxword tag)
{
	Strings *strings = strings_new();
	Section section;
	Elf_Data *data = binary_find_section(binary, SHT_DYNAMIC, &section) ? elf_getdata(section.handle, NULL) : NULL;
	GElf_Dyn entry;
	for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
		const char *text =
			entry.d_tag == tag ? elf_strptr(binary->elf, section.header.sh_link, entry.d_un.d_val) : NULL;
		if (text)
			strings_add(strings, text);
	}
	return strings;
}

bool dynamic_has_text_relocations(const Binary *binary)
{
	Section section;
	Elf_Data *data = binary_find_section(binary, SHT_DYNAMIC, &section) ? elf_getdata(section.handle, NULL) : NULL;
	GElf_Dyn entry;
	for (int i = 0; gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == DT_TEXTREL || (entry.d_tag == DT_FLAGS && (entry.d_un.d_val & DF_TEXTREL)))
			return true;
	return false;
}

// The name of a version that the binary defines, or NULL for one that it needs from elsewhere.
static const char *defined_version(const Binary *binary, unsigned index)
{
	Section section;
	if (!binary_find_section(binary, SHT_GNU_verdef, &section))
		return NULL;
	Elf_Data *data = elf_getdata(section.handle, NULL);
	GElf_Verdef version;
	GElf_Verdaux name;
	for (int at = 0; gelf_getverdef(data, at, &version); at += (int)version.vd_next) {
		if (version.vd_ndx == index && gelf_getverdaux(data, at + (int)version.vd_aux, &name))
			return elf_strptr(binary->elf, section.header.sh_link, name.vda_name);
		if (version.vd_next == 0)
			break;
	}
	return NULL;
}

static bool is_incidental(const GElf_Sym *symbol, const char *name)
{
	static const char *const from_start_files[] = { "_init", "_fini", "_start", "_IO_stdin_used", NULL };
	int type = GELF_ST_TYPE(symbol->st_info);
	// Markers such as _end, and the names of versions.
	bool marker = symbol->st_size == 0 && (type == STT_NOTYPE || symbol->st_shndx == SHN_ABS);
	bool vague = GELF_ST_BIND(symbol->st_info) != STB_GLOBAL && g_str_has_prefix(name, "_Z");
	return marker || vague || g_strv_contains(from_start_files, name);
}

// The addresses of the libraries' variables that live in this binary.
static GHashTable *find_copies(const Binary *binary)
{
	g_autoptr(GArray) relocations = relocations_read(binary);
	GHashTable *copies = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < relocations->len; i++)
		if (g_array_index(relocations, Relocation, i).is_copy)
			g_hash_table_add(copies, GSIZE_TO_POINTER(g_array_index(relocations, Relocation, i).place));
	return copies;
}

GHashTable *dynamic_exports(const Binary *binary)
{
	g_autoptr(GHashTable) copies = find_copies(binary);
	Section section;
	Elf_Data *versions =
		binary_find_section(binary, SHT_GNU_versym, &section) ? elf_getdata(section.handle, NULL) : NULL;
	GHashTable *exports = string_set_new();
	for (SymbolScan scan = symbols_scan(binary, SHT_DYNSYM); symbols_next(&scan);) {
		if (scan.symbol.st_shndx == SHN_UNDEF || GELF_ST_BIND(scan.symbol.st_info) == STB_LOCAL ||
		    is_incidental(&scan.symbol, scan.name) ||
		    g_hash_table_contains(copies, GSIZE_TO_POINTER(scan.symbol.st_value)))
			continue;
		GElf_Versym index = VER_NDX_GLOBAL;
		gelf_getversym(versions, scan.index, &index);
		index &= VERSION_INDEX_MASK;
		const char *version = index > VER_NDX_GLOBAL ? defined_version(binary, index) : "";

		if (version)
			g_hash_table_add(exports, g_strconcat(scan.name, *version ? "@" : "", version, NULL));
	}
	return exports;
}

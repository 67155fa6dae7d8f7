#include "elf/symbols.h"

#include "base/files.h"

SymbolScan symbols_scan(const Binary *binary, GElf_Word table)
{
	SymbolScan scan = { .binary = binary };
	Section section;
	if (binary_find_section(binary, table, &section)) {
		scan.data = elf_getdata(section.handle, NULL);
		scan.names = section.header.sh_link;
	}
	return scan;
}

bool symbols_next(SymbolScan *scan)
{
	if (!gelf_getsym(scan->data, ++scan->index, &scan->symbol))
		return false;
	const char *name = elf_strptr(scan->binary->elf, scan->names, scan->symbol.st_name);
	scan->name = name ? name : "";
	return true;
}

static int compare_symbols(const void *a, const void *b)
{
	const Symbol *x = a;
	const Symbol *y = b;
	if (x->address != y->address)
		return x->address < y->address ? -1 : 1;
	if (x->size != y->size)
		return x->size > y->size ? -1 : 1;
	return x->local != y->local ? x->local - y->local : strcmp(x->name, y->name);
}

GArray *symbols_sorted(const Binary *binary)
{
	GArray *symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
	const char *source = NULL;
	for (SymbolScan scan = symbols_scan(binary, SHT_SYMTAB); symbols_next(&scan);) {
		const GElf_Sym *entry = &scan.symbol;
		int type = GELF_ST_TYPE(entry->st_info);
		if (type == STT_FILE)
			source = scan.name[0] ? path_name(scan.name) : NULL;
		bool function = type == STT_FUNC || type == STT_GNU_IFUNC;
		if ((!function && type != STT_OBJECT) || entry->st_shndx == SHN_UNDEF || entry->st_shndx == SHN_ABS ||
		    !scan.name[0])
			continue;
		bool local = GELF_ST_BIND(entry->st_info) == STB_LOCAL;
		// The low bit marks Thumb or microMIPS code.
		bool marked = function && (binary->header.e_machine == EM_ARM || binary->header.e_machine == EM_MIPS);
		Symbol symbol = { scan.name,
				  local ? source : NULL,
				  entry->st_value & ~(guint64)marked,
				  entry->st_size,
				  local,
				  function,
				  marked && entry->st_value % 2 };
		g_array_append_val(symbols, symbol);
	}
	g_array_sort(symbols, compare_symbols);
	return symbols;
}

Strings *symbols_source_names(const Binary *binary)
{
	Strings *names = strings_new();
	for (SymbolScan scan = symbols_scan(binary, SHT_SYMTAB); symbols_next(&scan);)
		if (GELF_ST_TYPE(scan.symbol.st_info) == STT_FILE && scan.name[0])
			strings_add(names, path_name(scan.name));
	return names;
}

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

static int compare_functions(const void *a, const void *b)
{
	const Function *x = a;
	const Function *y = b;
	if (x->address != y->address)
		return x->address < y->address ? -1 : 1;
	if (x->size != y->size)
		return x->size > y->size ? -1 : 1;
	return x->local != y->local ? x->local - y->local : strcmp(x->name, y->name);
}

GArray *symbols_functions(const Binary *binary)
{
	GArray *functions = g_array_new(FALSE, FALSE, sizeof(Function));
	for (SymbolScan scan = symbols_scan(binary, SHT_SYMTAB); symbols_next(&scan);) {
		const GElf_Sym *symbol = &scan.symbol;
		int type = GELF_ST_TYPE(symbol->st_info);
		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol->st_shndx == SHN_UNDEF ||
		    symbol->st_shndx == SHN_ABS || !scan.name[0])
			continue;
		// The low bit marks Thumb code.
		guint64 address = binary->header.e_machine == EM_ARM ? symbol->st_value & ~1UL : symbol->st_value;
		Function function = { scan.name, address, symbol->st_size, GELF_ST_BIND(symbol->st_info) == STB_LOCAL };
		g_array_append_val(functions, function);
	}
	g_array_sort(functions, compare_functions);
	return functions;
}

Strings *symbols_source_names(const Binary *binary)
{
	Strings *names = strings_new();
	for (SymbolScan scan = symbols_scan(binary, SHT_SYMTAB); symbols_next(&scan);)
		if (GELF_ST_TYPE(scan.symbol.st_info) == STT_FILE && scan.name[0])
			strings_add(names, path_name(scan.name));
	return names;
}

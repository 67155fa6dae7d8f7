// Symbol tables. Names belong to the Binary.
#pragma once

#include "base/lists.h"
#include "elf/binary.h"

typedef struct {
	const Binary *binary;
	Elf_Data *data;
	size_t names;
	int index;
	GElf_Sym symbol;
	const char *name;
} SymbolScan;

// @table is SHT_SYMTAB or SHT_DYNSYM. One that is absent has no symbols.
SymbolScan symbols_scan(const Binary *binary, GElf_Word table);
bool symbols_next(SymbolScan *scan);

typedef struct {
	const char *name;
	const char *source; // For a local symbol, the name of the file that it is from; else NULL.
	guint64 address;
	guint64 size;
	bool local;
	bool function;
	bool thumb;
} Symbol;

// The functions and the variables, by address. Aliases follow one another, the best known first. Empty if the
// binary is stripped.
GArray *symbols_sorted(const Binary *binary);
// The names of the files that the binary was compiled from, without their directories.
Strings *symbols_source_names(const Binary *binary);

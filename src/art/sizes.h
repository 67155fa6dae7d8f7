// The sizes of what a compiler has written: of the ELF files in one directory.
#pragma once

#include "report/report.h"

typedef enum {
	SIZE_RODATA,
	SIZE_TEXT,
	SIZE_BSS,
	SIZE_TOTAL, // Of every section that is loaded.
	SIZE_COUNT,
} SizeKind;

// art-testing's names for them.
extern const char *const size_names[SIZE_COUNT];

// Returns false if there is no ELF file.
bool sizes_measure(const char *directory, guint64 sizes[SIZE_COUNT]);

typedef struct SymbolSizes SymbolSizes;

SymbolSizes *symbol_sizes_new(void);
void symbol_sizes_free(SymbolSizes *sizes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolSizes, symbol_sizes_free)
// Adds the symbols in @directory, which is the output for @input, to the old or the new side.
void symbol_sizes_add(SymbolSizes *sizes, const char *input, const char *directory, bool is_new);
// The table of the @top that have changed most, and all of them as JSON.
json_t *symbol_sizes_report(SymbolSizes *sizes, const char *title, guint top, Report *report);

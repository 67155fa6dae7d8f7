// Symbols that come as text: the kernel's kallsyms, and the maps that JITs write for perf.
#pragma once

#include "profile/module.h"

typedef struct {
	char *path; // NULL if it came with the recording.
	char *text;
	GArray *symbols; // CodeName, whose names lie in `text`.
	guint64 shift; // From recorded addresses to these. The kernel may have moved in a reboot.
} SymbolList;

// The file that has the symbols of the kernel or of generated code, or NULL.
char *symbol_list_find(const Module *module);
// Each returns NULL, with @problem set, if there is no list that can be trusted.
SymbolList *symbol_list_of_kernel(const Module *kernel, char **problem);
SymbolList *symbol_list_of_jit(const Module *module, char **problem);
void symbol_list_free(SymbolList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolList, symbol_list_free)

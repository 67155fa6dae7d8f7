// Writes a layout in the form that a linker takes, or as the list that is stored.
#pragma once

#include "order/layout.h"
#include "order/sections.h"
#include "toolchain/linker.h"

typedef struct {
	const Survey *survey;
	const Layout *layout;
	const SectionFinder *sections;
	Linker linker;
	bool list_the_rest; // Keep the linker's own order for the other functions. Before version 22, lld does not.
	guint64 baseline_bytes; // A prediction to note in the file, or 0.
} Emission;

// Returns the flags that apply it. For lld with a link map, the data goes into a second file, @path with ".ld".
Strings *emit_for_linker(const Emission *emission, const char *path, GError **error);
// Whether the data then goes as layout_addresses() has it with data_last.
bool emit_puts_data_last(const Program *program, Linker linker);

// The traced names alone. With @derive, the file asks for the rest to be placed when it is linked. With @aliases,
// each function is listed under all its names.
char *emit_list(const Survey *survey, const Layout *layout, bool derive, bool aliases);

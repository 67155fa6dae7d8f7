// The order that is committed: only what was traced, so that it is small and reads well in a diff. The rest is
// derived when it is linked, from a first link without it: names and sections exist only after LTO and folding.
#pragma once

#include "order/emit.h"

// The files of one link are a prefix with a suffix each.
#define LINK_SYMBOLS_SUFFIX ".elf"
#define LINK_MAP_SUFFIX ".map"

// With @for_startup, the traced data is listed too, and the rest will be placed.
bool stored_order_save(const Program *program, const GPtrArray *traces, const Machine *machine, bool for_startup,
		       const char *path, GError **error);
// Writes the order in @path for the linker to a file at @prefix, from the first link's files at @first_prefix.
// Returns the flags that apply it.
Strings *stored_order_apply(const char *path, Linker linker, const char *first_prefix, const char *prefix,
			    GError **error);

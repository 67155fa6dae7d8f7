// Puts an order into the form that a linker takes. That needs a first link without it: names and sections are
// only known once LTO and code folding have run.
#pragma once

#include "base/lists.h"
#include "toolchain/linker.h"

// The files of one link are @prefix with a suffix each. This one is the binary with its symbols.
#define LINK_SYMBOLS_SUFFIX ".elf"

// The flags with which a first link writes the files, other than its symbols, that emit_order() reads.
Strings *emit_first_link_flags(Linker linker, const char *prefix);
// Writes the order to a file at @prefix, from the first link's files at @first_prefix, and returns the flags that
// apply it.
Strings *emit_order(const Strings *names, Linker linker, const char *first_prefix, const char *prefix, GError **error);

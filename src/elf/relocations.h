// The pointers that the loader fills in.
#pragma once

#include "elf/binary.h"

typedef struct {
	guint64 place;
	guint64 target; // The address that it will point at, or 0 if that is in another file.
	bool is_copy; // It is no pointer: the loader copies a library's variable there.
} Relocation;

// Those of REL, RELA and RELR sections, in their order.
GArray *relocations_read(const Binary *binary);
// The word of the binary's own size and byte order at @address, or 0 if the file does not hold it.
guint64 binary_read_word(const Binary *binary, guint64 address);
guint binary_word_size(const Binary *binary);
// Whether the loader reads this section on every start.
bool section_is_for_loader(const Section *section);

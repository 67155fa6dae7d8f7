// The stubs through which a binary calls other files. They have no symbols.
#pragma once

#include "elf/binary.h"

typedef struct {
	char *name; // NAME@plt
	guint64 address;
	guint64 size;
} PltEntry;

// Those of the tables that hold one of @addresses, and each such table as "@plt".
GArray *plt_entries(const Binary *binary, const guint64 *addresses, size_t count);

// What a linked file asks of the loader, and offers to other files.
#pragma once

#include "base/lists.h"
#include "elf/binary.h"

// The strings under one tag, such as DT_NEEDED.
Strings *dynamic_strings(const Binary *binary, GElf_Sxword tag);
// Whether the loader writes to its code or its constants.
bool dynamic_has_text_relocations(const Binary *binary);
// The interface that other files can rely on, as NAME or NAME@VERSION. It leaves out what linkers add of their own
// accord, and C++ inline functions and templates, which every user instantiates for itself.
GHashTable *dynamic_exports(const Binary *binary);

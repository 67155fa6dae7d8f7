// Gives every location its function.
#pragma once

#include "profile/recording.h"

// A module that leaves some without a symbol gets a `problem`.
void naming_name_locations(Recording *recording);
// The symbols at some of a module's ELF addresses.
CodeNames *naming_look_up(Module *module, const guint64 *elf_addresses, size_t count);

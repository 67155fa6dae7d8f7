// The file that holds a binary's symbols.
#pragma once

#include "base/lists.h"
#include "elf/binary.h"

// In hex, or NULL if it has none.
char *binary_build_id(const Binary *binary);
// Opens @named, or if that is NULL, the binary itself or the file that its build id or its .gnu_debuglink leads to.
// Fails if there are no symbols, or if they are of another build.
Binary *debug_file_open(const Binary *binary, const char *named, GError **error);
// Where its build id and its .gnu_debuglink lead.
Strings *debug_file_places(const Binary *binary);
// Whether one could be the other, stripped.
bool binary_is_same_build(const Binary *a, const Binary *b);
// The small file of symbols in its .gnu_debugdata, or NULL.
Binary *debug_file_unpack_inner(const Binary *binary);

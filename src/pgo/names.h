// A section of names: chunks, perhaps compressed, in which names are separated by a byte of 1.
#pragma once

#include "base/cursor.h"
#include "base/lists.h"
#include "pgo/arena.h"

// Gets each name, which lives in the arena.
typedef void NameVisitor(const char *name, size_t length, void *context);

// Returns false if the section is damaged.
bool names_read(Cursor section, Arena *arena, NameVisitor *visit, void *context);
// Appends one chunk.
void names_write(const Strings *names, GByteArray *file);

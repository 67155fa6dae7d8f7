// From an address to its source line, through the functions that were inlined there.
#pragma once

#include "elf/binary.h"

typedef struct Source Source;

// Its texts belong to the Source.
typedef struct {
	const char *function; // Mangled. NULL for the one that is not inlined.
	const char *file; // NULL if it is not known.
	guint line;
} SourceFrame;

// Returns NULL if @binary has no DWARF. @binary must outlive it.
Source *source_open(const Binary *binary);
void source_free(Source *source);

// Appends at least one SourceFrame, the outermost first.
void source_find(Source *source, guint64 address, GArray *frames);

// Machine code as text, for x86, arm64 and Arm on any host.
#pragma once

#include "elf/binary.h"

typedef struct {
	guint64 address;
	char *text;
	guint64 target; // Of a direct call or jump; else 0.
} Instruction;

// Covers the @size bytes at @start. @known, which is sorted, has addresses at which instructions are known to start;
// after bytes that it cannot decode, it goes on from the next of those.
GArray *disassemble(const Binary *binary, guint64 start, guint64 size, bool thumb, const GArray *known, GError **error);

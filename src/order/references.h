// What each unit calls or points at. Code is scanned for the bytes of such instructions and not disassembled, on
// x86 and arm64, so a few of the references are false. They only rank; nothing depends on them to work.
#pragma once

#include "order/program.h"

typedef struct {
	guint unit;
	guint offset; // Into that unit.
	bool call;
} Reference;

typedef struct {
	guint *first; // For each unit, and one more: where its references start.
	GArray *all; // Reference. A unit has one for each function, or each address in data, that it refers to.
} References;

References *references_find(const Program *program);
void references_free(References *references);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(References, references_free)

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name.
#define FOR_EACH_REFERENCE(reference, references, from)                                                                \
	for (const Reference *reference = &g_array_index((references)->all, Reference, (references)->first[from]);     \
	     reference < &g_array_index((references)->all, Reference, (references)->first[(from) + 1]); reference++)
// NOLINTEND(bugprone-macro-parentheses)

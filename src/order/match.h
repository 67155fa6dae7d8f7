// Finds the names of an order in a binary that may have been built since.
#pragma once

#include "elf/symbols.h"

typedef struct {
	GArray *functions; // Function: all that the binary has, by address.
	GArray *listed; // Indices into those, in the order asked for, one for each address.
	guint missing; // Names that match nothing.
} Match;

// A name that the binary lacks matches the functions that differ from it only in the suffixes that compilers add.
Match *match_order(const Strings *names, const Binary *binary);
void match_free(Match *match);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Match, match_free)

static inline const Function *match_function(const Match *match, guint position)
{
	return &g_array_index(match->functions, Function, g_array_index(match->listed, guint, position));
}

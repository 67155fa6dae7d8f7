// How alike two profiles are: the sum, over the counters that both have, of the lesser of their two shares.
#pragma once

#include "pgo/profile.h"

// A function's part in the difference.
typedef struct {
	const char *name;
	double old_share;
	double new_share;
	double distance; // Those of all functions add up to 1 less the overlap.
	const char *why;
} Mover;

typedef struct {
	double counters;
	double values[VALUE_KIND_COUNT]; // NaN where neither has any.
	// Shares of the counts that had nothing to be compared with:
	double mismatched; // Of the new, where the old has the name but another structure.
	double only_in_new;
	double only_in_old;
	GArray *movers; // Mover, for each function that ran. The names are the profiles'.
} Overlap;

// Each must have a counter that is not zero.
Overlap overlap_measure(const Profile *old, const Profile *new);
void overlap_clear(Overlap *overlap);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Overlap, overlap_clear)

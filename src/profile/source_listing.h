// The source half of a listing.
#pragma once

#include "profile/listing.h"

typedef struct {
	const char *file; // NULL if it is not known.
	guint line;
	Tally tally;
} SampledLine;

// Adds @lines, which may repeat and which it sorts, with the lines around them. A file that is not where it was built
// is looked for in @directories.
void source_listing_add(Listing *listing, GArray *lines, char **directories, const char *binary);

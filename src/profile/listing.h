// The source and the machine code of the hottest functions, with the samples of each line.
#pragma once

#include "profile/labels.h"

typedef struct {
	char *place; // A line's number, or an address.
	char *text; // NULL if it is not to be had.
	char *origin; // Of a line, its file; of an instruction, FILE:LINE. NULL if that is not known.
	Tally tally;
	bool after_gap; // Rows without samples are left out before it.
} ListingRow;

typedef struct {
	char *name;
	const char *binary;
	Tally tally;
	GArray *source; // ListingRow
	GArray *code;
	Strings *notes; // Why something is missing.
} Listing;

typedef struct {
	char **symbols; // Globs.
	guint top;
	double least_percent;
	gboolean full; // Keep the instructions that are far from any sample.
	char **source_directories;
} ListingOptions;

// A Listing for each, the hottest first.
GPtrArray *listings_make(const Recording *recording, const Event *event, const ListingOptions *options);

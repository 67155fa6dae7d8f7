// Adds up a labelled tree for each label. A label that recurs in one stack counts once.
#pragma once

#include "profile/labels.h"

typedef struct {
	Tally self;
	Tally total;
} Share;

// For each of @label_count labels.
Share *shares_of_labels(const CallTree *tree, guint label_count);
// The same for the calls into, or out of, the labels that are @chosen, by the label at their other end. `self` is the
// part that ends in the function that is called.
Share *shares_of_neighbours(const CallTree *tree, guint label_count, const bool *chosen, bool callers);

static inline double percent_of(guint64 part, guint64 whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}

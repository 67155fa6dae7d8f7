// Compares a variant's output with the baseline's, as far as the baseline repeats it.
#pragma once

#include "base/error.h"

typedef enum {
	REPEATS_EXACTLY,
	REPEATS_IN_ANY_ORDER, // The same lines, as from several threads.
	REPEATS_MOSTLY, // A few words vary, such as a time.
	REPEATS_NOT,
} Repeatability;

// @samples are the GBytes of two or more runs of the baseline.
Repeatability outputs_repeatability(const GPtrArray *samples);
// Where @output differs in a part that the baseline repeats, or NULL if it does not.
char *outputs_difference(const GPtrArray *samples, GBytes *output);

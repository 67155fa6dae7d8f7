// The guard against a profile from a run that was cut short.
#pragma once

#include "base/error.h"

// Fails with REHONE_ERROR_CHECK if the new profile has under half of the old one's counts.
static inline bool shrinkage_check(const char *name, double old_counts, double new_counts, GError **error)
{
	return new_counts >= old_counts / 2 ||
	       fail(error, REHONE_ERROR_CHECK,
		    "the new profile for %s has only %.0f%% of the old one's counts, so some of its input may be "
		    "missing or cut short. Give --force if that is as it should be",
		    name, 100 * new_counts / old_counts);
}

// The hot code of a test workload that training never reached.
#pragma once

#include "optimize/loop.h"

// @trained is an array of Input, and @tested a directory, of raw profiles from @instrumented. Returns an object with
// `share`, of the test's counts those on counters that training left at 0, and the `functions` that have most of it.
json_t *unreached_find(const Loop *loop, const Variant *instrumented, const GArray *trained, const char *tested,
		       GError **error);

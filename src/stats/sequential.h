// A betting test on the log ratios of shuffled rounds. It may be consulted after every round and stopped at any
// time without raising its error rate. docs/measuring.md gives the method.
#pragma once

#include "stats/estimate.h"

#include <glib.h>
#include <stdbool.h>

typedef struct Sequential Sequential;

// @alpha is the chance of a wrong claim, already divided among comparisons. Ratios within 1 ± @margin are
// equivalent.
Sequential *sequential_new(double alpha, double margin);
void sequential_free(Sequential *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sequential, sequential_free)

// The log of @candidate over @baseline, kept finite where either is not positive.
double sequential_log_ratio(double candidate, double baseline);
void sequential_add(Sequential *test, double log_ratio);

// These three take constant time.
Verdict sequential_verdict(const Sequential *test);
// Whether the ratio is shown to lie below, or above, 1 + margin.
bool sequential_below_margin(const Sequential *test);
bool sequential_above_margin(const Sequential *test);

// Needs at least one round. The ratio is NaN if the baseline is 0 and the candidate is not.
Estimate sequential_estimate(const Sequential *test);
// The fewest rounds in which a test with this @alpha can reach a verdict.
unsigned sequential_least_rounds(double alpha);

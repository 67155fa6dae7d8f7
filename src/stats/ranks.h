// Compares two independent samples by their ranks: the Mann-Whitney test, and the Hodges-Lehmann estimate and
// interval that go with it.
#pragma once

#include "stats/estimate.h"

#include <glib.h>
#include <stdbool.h>

// Remembers the critical values for the sample sizes that it has met.
typedef struct RankTest RankTest;

// @alpha is the chance of a wrong claim, already divided among comparisons. Ratios within 1 ± @margin are equivalent.
RankTest *rank_test_new(double alpha, double margin);
void rank_test_free(RankTest *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RankTest, rank_test_free)

// Whether samples of these sizes can give any verdict.
bool rank_test_can_decide(RankTest *test, size_t baseline_count, size_t candidate_count);
// Unless all the values are positive, there is no interval, and the ratio is that of the medians.
Estimate rank_test_compare(RankTest *test, const double *baseline, size_t baseline_count, const double *candidate,
			   size_t candidate_count);

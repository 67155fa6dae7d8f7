#include "stats/ranks.h"

#include "stats/summary.h"

#include <math.h>

enum {
	// With more than this on each side, U is close enough to normal.
	EXACT_LIMIT = 50,
	EXACT_PAIRS = 1000000,
};

struct RankTest {
	double alpha;
	double margin;
	GHashTable *critical_values; // By the two sizes.
};

// Two sorted samples. A pair is one value from each, and its difference is candidate minus baseline.
typedef struct {
	double *baseline;
	size_t baseline_count;
	double *candidate;
	size_t candidate_count;
} Samples;

RankTest *rank_test_new(double alpha, double margin)
{
	RankTest *test = g_new(RankTest, 1);
	*test = (RankTest){ alpha, margin, g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free) };
	return test;
}

void rank_test_free(RankTest *test)
{
	g_hash_table_unref(test->critical_values);
	g_free(test);
}

// The number of orderings with each U is a coefficient of a Gaussian binomial, built here one factor at a time.
static gint64 exact_critical_value(size_t small, size_t large, double tail)
{
	size_t half = small * large / 2;
	g_autofree long double *orderings = g_new0(long double, half + 1);
	orderings[0] = 1;
	long double total = 1;
	for (size_t i = 1; i <= small; i++) {
		for (size_t u = half; u >= large + i; u--)
			orderings[u] -= orderings[u - large - i];
		for (size_t u = i; u <= half; u++)
			orderings[u] += orderings[u - i];
		total *= (long double)(large + i) / (long double)i;
	}
	size_t u = 0;
	for (long double below = orderings[0]; u < half && below / total <= tail;)
		below += orderings[++u];
	return (gint64)u - 1;
}

static gint64 normal_critical_value(double n, double m, double tail)
{
	double low = 0;
	double high = 40;
	while (high - low > 1e-9)
		*(erfc((low + high) / 2 / G_SQRT2) / 2 > tail ? &low : &high) = (low + high) / 2;
	return (gint64)fmax(floor(n * m / 2 - high * sqrt(n * m * (n + m + 1) / 12) - 0.5), -1);
}

// The most pairs that may point the other way if a difference is to be claimed; -1 if even none is not enough.
static gint64 critical_value(RankTest *test, size_t a, size_t b)
{
	size_t small = MIN(a, b);
	size_t large = MAX(a, b);
	guint64 key = (guint64)small << 32 | large;
	const gint64 *known = g_hash_table_lookup(test->critical_values, &key);
	if (known)
		return *known;
	gint64 value = small <= EXACT_LIMIT && small * large <= EXACT_PAIRS
			       ? exact_critical_value(small, large, test->alpha / 2)
			       : normal_critical_value((double)small, (double)large, test->alpha / 2);
	g_hash_table_insert(test->critical_values, g_memdup2(&key, sizeof key), g_memdup2(&value, sizeof value));
	return value;
}

bool rank_test_can_decide(RankTest *test, size_t baseline_count, size_t candidate_count)
{
	return critical_value(test, baseline_count, candidate_count) >= 0;
}

typedef struct {
	guint64 count; // Of the pairs whose difference is at most a limit.
	double largest_within;
	double least_beyond;
} Census;

static Census census(const Samples *samples, double limit)
{
	Census census = { 0, -INFINITY, INFINITY };
	size_t first = 0;
	for (size_t i = 0; i < samples->candidate_count; i++) {
		double value = samples->candidate[i];
		while (first < samples->baseline_count && value - samples->baseline[first] > limit)
			first++;
		census.count += samples->baseline_count - first;
		if (first < samples->baseline_count)
			census.largest_within = MAX(census.largest_within, value - samples->baseline[first]);
		if (first > 0)
			census.least_beyond = MIN(census.least_beyond, value - samples->baseline[first - 1]);
	}
	return census;
}

// The difference at @rank, from 0, found by bisection so that the pairs need never be listed.
static double difference_at(const Samples *samples, guint64 rank)
{
	double low = samples->candidate[0] - samples->baseline[samples->baseline_count - 1];
	double high = samples->candidate[samples->candidate_count - 1] - samples->baseline[0];
	while (low < high) {
		double middle = low + (high - low) / 2;
		Census found = census(samples, middle < high ? middle : low);
		if (found.count > rank)
			high = found.largest_within;
		else
			low = found.least_beyond;
	}
	return low;
}

// A tie counts half.
static double pairs_with_lower_candidate(const Samples *samples)
{
	return ((double)census(samples, 0).count + (double)census(samples, -DBL_TRUE_MIN).count) / 2;
}

static void take_logs(double *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		values[i] = log(values[i]);
}

Estimate rank_test_compare(RankTest *test, const double *baseline, size_t baseline_count, const double *candidate,
			   size_t candidate_count)
{
	g_autofree double *before = g_memdup2(baseline, baseline_count * sizeof *baseline);
	g_autofree double *after = g_memdup2(candidate, candidate_count * sizeof *candidate);
	stats_sort(before, baseline_count);
	stats_sort(after, candidate_count);
	Samples samples = { before, baseline_count, after, candidate_count };
	guint64 pairs = (guint64)baseline_count * candidate_count;
	gint64 critical = critical_value(test, baseline_count, candidate_count);
	double lower = pairs_with_lower_candidate(&samples);

	Estimate estimate = { .low = 0, .high = INFINITY, .rounds = (unsigned)MIN(baseline_count, candidate_count) };
	if (lower <= (double)critical || (double)pairs - lower <= (double)critical)
		estimate.verdict = lower <= (double)critical ? VERDICT_SLOWER : VERDICT_FASTER;
	if (before[0] <= 0 || after[0] <= 0) {
		double from = stats_median(before, baseline_count);
		double to = stats_median(after, candidate_count);
		estimate.ratio = from == to ? 1 : from > 0 && to >= 0 ? to / from : NAN;
		return estimate;
	}

	take_logs(before, baseline_count);
	take_logs(after, candidate_count);
	estimate.ratio = exp((difference_at(&samples, (pairs - 1) / 2) + difference_at(&samples, pairs / 2)) / 2);
	if (critical >= 0) {
		estimate.low = exp(difference_at(&samples, (guint64)critical));
		estimate.high = exp(difference_at(&samples, pairs - 1 - (guint64)critical));
	}
	if (estimate_verdict(&estimate, test->margin) == VERDICT_EQUIVALENT)
		estimate.verdict = VERDICT_EQUIVALENT;
	return estimate;
}

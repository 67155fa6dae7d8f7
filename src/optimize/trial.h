// One variant against another on a set of workloads, in shuffled rounds.
#pragma once

#include "bench/metrics.h"
#include "optimize/loop.h"
#include "stats/estimate.h"

#define MAX_METRICS 2
// No workload may be worse than the baseline by more than this.
#define GUARD_MARGIN 0.02

// What a goal is judged by, ending with NULL. The first gives the headline.
const Metric *const *goal_metrics(Goal goal);

typedef struct {
	const char *name;
	double baseline[MAX_METRICS]; // Medians.
	double candidate[MAX_METRICS];
	Estimate estimates[MAX_METRICS];
	bool within_margin; // Shown to be, on every metric.
} WorkloadResult;

typedef struct {
	const Metric *const *metrics;
	guint metric_count;
	Estimate overall[MAX_METRICS]; // The weighted geometric mean over the workloads.
	GArray *workloads; // WorkloadResult
} Comparison;

void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

// The geometric mean of the metrics' ratios.
double comparison_score(const Comparison *comparison);
// Whether some metric has this verdict.
bool comparison_shows(const Comparison *comparison, Verdict verdict);

typedef struct {
	double alpha;
	bool guard; // Go on until each workload is shown to be within GUARD_MARGIN, or one beyond it.
	bool needs_verdict; // Nothing ships without a gain here.
	guint least_rounds;
	// With no answer, it gives up once it has had both of these, or at the end of the budget.
	guint patience_rounds;
	double patience_seconds;
} TrialRules;

// Fails with REHONE_ERROR_CHECK if a run of @candidate fails.
Comparison *trial_run(const Loop *loop, const Variant *baseline, const Variant *candidate, const GPtrArray *workloads,
		      const TrialRules *rules, GError **error);

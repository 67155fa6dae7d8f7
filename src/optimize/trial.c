#include "optimize/trial.h"

#include "base/progress.h"
#include "bench/rounds.h"
#include "optimize/workloads.h"
#include "stats/sequential.h"

#include <math.h>

// Smaller differences are not worth a stage.
static const double equivalence_margin = 0.01;
// Past this, long workloads get only the rounds that a verdict needs.
static const double long_trial_seconds = 600;

enum {
	BASELINE,
	CANDIDATE,
	SIDES,
};

#define MOST_ROUNDS 5000

typedef struct {
	const Loop *loop;
	const GPtrArray *workloads;
	const TrialRules *rules;
	const Metric *const *metrics;
	guint metric_count;
	Rounds *rounds;
	GPtrArray *overall; // A Sequential for each metric,
	GPtrArray *each; // and for each metric of each workload.
} Trial;

const Metric *const *goal_metrics(Goal goal)
{
	static const Metric *const by_goal[][MAX_METRICS + 1] = {
		[GOAL_SPEED] = { &metrics[METRIC_WALL] },
		[GOAL_STARTUP] = { &metrics[METRIC_WALL], &metrics[METRIC_READ_BYTES] },
		[GOAL_MEMORY] = { &metrics[METRIC_PEAK_RSS] },
	};
	return by_goal[goal];
}

void comparison_free(Comparison *comparison)
{
	g_array_unref(comparison->workloads);
	g_free(comparison);
}

double comparison_score(const Comparison *comparison)
{
	double product = 1;
	for (guint m = 0; m < comparison->metric_count; m++)
		product *= comparison->overall[m].ratio;
	return pow(product, 1.0 / comparison->metric_count);
}

bool comparison_shows(const Comparison *comparison, Verdict verdict)
{
	for (guint m = 0; m < comparison->metric_count; m++)
		if (comparison->overall[m].verdict == verdict)
			return true;
	return false;
}

static Sequential *test_of(const Trial *trial, guint workload, guint metric)
{
	return trial->each->pdata[workload * trial->metric_count + metric];
}

static bool score_round(const Trial *trial, guint round, GError **error)
{
	for (guint m = 0; m < trial->metric_count; m++) {
		const Metric *metric = trial->metrics[m];
		double sum = 0;
		double weights = 0;
		for (guint w = 0; w < trial->workloads->len; w++) {
			double weight = ((const Workload *)trial->workloads->pdata[w])->weight;
			double log_ratio = sequential_log_ratio(
				metric_value(metric, rounds_run(trial->rounds, round, w * SIDES + CANDIDATE)),
				metric_value(metric, rounds_run(trial->rounds, round, w * SIDES + BASELINE)));
			if (isnan(metric_value(metric, rounds_run(trial->rounds, round, w * SIDES))))
				return fail(
					error, REHONE_ERROR_FAILED,
					"the %s of workload %s cannot be measured on its target. Choose another --goal",
					metric->name, ((const Workload *)trial->workloads->pdata[w])->name);
			sequential_add(test_of(trial, w, m), log_ratio);
			sum += weight * log_ratio;
			weights += weight;
		}
		sequential_add(trial->overall->pdata[m], sum / weights);
	}
	return true;
}

static bool has_verdicts(const Trial *trial)
{
	FOR_EACH(const Sequential, test, trial->overall)
		if (sequential_verdict(test) == VERDICT_UNDECIDED)
			return false;
	return true;
}

static bool shows_gain(const Trial *trial)
{
	FOR_EACH(const Sequential, test, trial->overall)
		if (sequential_verdict(test) == VERDICT_FASTER)
			return true;
	return false;
}

static bool is_over(const Trial *trial, double seconds)
{
	const TrialRules *rules = trial->rules;
	guint played = rounds_count(trial->rounds);
	bool hurried = loop_seconds_left(trial->loop) <= 0 || seconds > long_trial_seconds;
	if (played < MAX(sequential_least_rounds(rules->alpha) + 2, hurried ? 0 : rules->least_rounds))
		return false;

	bool guards_hold = true;
	FOR_EACH(const Sequential, test, trial->each) {
		if (rules->guard && sequential_above_margin(test))
			return true;
		guards_hold &= !rules->guard || sequential_below_margin(test);
	}
	// A question that decides whether anything ships gets longer than one that only sharpens a figure.
	bool decisive = !guards_hold || (rules->needs_verdict && !shows_gain(trial));
	double patience = decisive ? 8 : 1;
	bool out_of_patience =
		played >= rules->patience_rounds * patience && seconds >= rules->patience_seconds * patience;
	return (guards_hold && has_verdicts(trial)) || out_of_patience || played >= MOST_ROUNDS ||
	       (hurried && (guards_hold || played >= rules->least_rounds));
}

static bool play(const Trial *trial, GError **error)
{
	// The first round warms up.
	if (!rounds_play(trial->rounds, 1, error))
		return false;
	rounds_discard(trial->rounds);
	g_autoptr(GTimer) timer = g_timer_new();
	for (double shown = 0; !is_over(trial, g_timer_elapsed(timer, NULL));) {
		guint round = rounds_count(trial->rounds);
		if (!rounds_play(trial->rounds, rounds_worth_a_trip(trial->rounds), error))
			return false;
		for (; round < rounds_count(trial->rounds); round++)
			if (!score_round(trial, round, error))
				return false;
		if (g_timer_elapsed(timer, NULL) > shown + 0.2) {
			shown = g_timer_elapsed(timer, NULL);
			progress_detail("round %u", rounds_count(trial->rounds));
		}
	}
	return true;
}

static Comparison *conclude(const Trial *trial)
{
	Comparison *comparison = g_new(Comparison, 1);
	*comparison = (Comparison){ .metrics = trial->metrics,
				    .metric_count = trial->metric_count,
				    .workloads = g_array_new(FALSE, FALSE, sizeof(WorkloadResult)) };
	for (guint m = 0; m < trial->metric_count; m++)
		comparison->overall[m] = sequential_estimate(trial->overall->pdata[m]);
	for (guint w = 0; w < trial->workloads->len; w++) {
		WorkloadResult result = { .name = ((const Workload *)trial->workloads->pdata[w])->name,
					  .within_margin = true };
		for (guint m = 0; m < trial->metric_count; m++) {
			result.baseline[m] = rounds_median(trial->rounds, w * SIDES + BASELINE, trial->metrics[m]);
			result.candidate[m] = rounds_median(trial->rounds, w * SIDES + CANDIDATE, trial->metrics[m]);
			// These tests have the guard's margin, which is not the one for equivalence.
			result.estimates[m] = sequential_estimate(test_of(trial, w, m));
			result.estimates[m].verdict = estimate_verdict(&result.estimates[m], equivalence_margin);
			result.within_margin &= sequential_below_margin(test_of(trial, w, m));
		}
		g_array_append_val(comparison->workloads, result);
	}
	return comparison;
}

static GPtrArray *tests_new(guint count, double alpha, double margin)
{
	GPtrArray *tests = g_ptr_array_new_with_free_func((GDestroyNotify)sequential_free);
	while (tests->len < count)
		g_ptr_array_add(tests, sequential_new(alpha, margin));
	return tests;
}

Comparison *trial_run(const Loop *loop, const Variant *baseline, const Variant *candidate, const GPtrArray *workloads,
		      const TrialRules *rules, GError **error)
{
	g_autofree Posting *postings = g_new(Posting, (size_t)workloads->len * SIDES);
	for (guint i = 0; i < workloads->len * SIDES; i++) {
		const Workload *workload = workloads->pdata[i / SIDES];
		Job *job = workload_timed_job(loop, i % SIDES == CANDIDATE ? candidate : baseline, workload, error);
		if (!job)
			return NULL;
		postings[i] = (Posting){ loop_target(loop, workload), target_add(loop_target(loop, workload), job) };
	}
	g_autoptr(Rounds) rounds = rounds_new(postings, 1, workloads->len * SIDES, SIDES);
	const Metric *const *judged = goal_metrics(loop->project->goal);
	guint metric_count = judged[1] ? 2 : 1;
	TrialRules shared = *rules;
	shared.alpha /= metric_count;
	g_autoptr(GPtrArray) overall = tests_new(metric_count, shared.alpha, equivalence_margin);
	g_autoptr(GPtrArray) each = tests_new(workloads->len * metric_count, shared.alpha, GUARD_MARGIN);
	Trial trial = { loop, workloads, &shared, judged, metric_count, rounds, overall, each };

	g_autoptr(GError) cause = NULL;
	if (play(&trial, &cause))
		return conclude(&trial);
	for (guint w = 0; w < workloads->len; w++)
		if (rounds_blame(rounds, w * SIDES + CANDIDATE))
			cause->code = REHONE_ERROR_CHECK;
	fail_with(error, g_steal_pointer(&cause));
	return NULL;
}

#include "optimize/choices.h"

#include "base/progress.h"
#include "optimize/stage_pgo.h"

#include <math.h>

static const TrialRules rules = {
	.alpha = 0.05, .least_rounds = 12, .patience_rounds = 24, .patience_seconds = 15, .is_screening = true
};

// Two builds differ by about this much through the luck of their layouts.
static const double least_gain = 0.01;

typedef struct {
	Position *position;
	// What the choices are put on. With several training workloads its profile leaves half of them out, so that
	// a choice is also seen at work on code that training did not foresee.
	const Variant *reference;
	GPtrArray *results; // Of the choices that were built,
	GPtrArray *variants; // and their variants.
} Screening;

static bool is_fatal(const GError *cause)
{
	return cause && !error_is(cause, REHONE_ERROR_CHECK);
}

static bool choose_reference(Screening *screening, GError **error)
{
	Loop *loop = screening->position->loop;
	const Variant *tip = screening->reference = screening->position->tip;
	const StageResult *first = screening->position->search->results->pdata[0];
	bool possible = loop->project->train->len > 1 && first->stage == &stage_pgo && first->tried && tip->recipe &&
			manifest_step(tip->recipe, stage_pgo.name);
	// It costs two builds, which must leave room for a few choices.
	if (!possible || loop_seconds_to_explore(loop) < 8 * loop->build_seconds)
		return true;
	g_autoptr(GPtrArray) none = g_ptr_array_new();
	g_autoptr(GError) cause = NULL;
	const Variant *half = attempt_combination(loop, tip, none, true, NULL, &cause);
	screening->reference = half ? half : tip;
	return !error_is(cause, REHONE_ERROR_INTERRUPTED) || fail_with(error, g_steal_pointer(&cause));
}

static bool build_each(Screening *screening, const GPtrArray *results, GError **error)
{
	const Loop *loop = screening->position->loop;
	FOR_EACH(StageResult, result, results) {
		double planned = (1 + screening->reference->leaves_out) * loop->build_seconds +
				 (screening->variants->len + 3) * rules.patience_rounds * loop->training_seconds;
		g_autoptr(GError) cause = NULL;
		Variant *variant = attempt_stage(screening->position, result, screening->reference, planned, &cause);
		if (cause)
			return fail_with(error, g_steal_pointer(&cause));
		if (variant) {
			g_ptr_array_add(screening->results, result);
			g_ptr_array_add(screening->variants, variant);
		}
	}
	return true;
}

static double ratio_where_left_out(const Comparison *comparison)
{
	double sum = 0;
	guint count = 0;
	for (guint w = 0; w < comparison->workloads->len; w++) {
		sum += pgo_leaves_out(w)
			       ? log(g_array_index(comparison->workloads, WorkloadResult, w).estimates[0].ratio)
			       : 0;
		count += pgo_leaves_out(w);
	}
	return exp(sum / MAX(count, 1));
}

// One whose run fails is dropped, and the rest start again.
static bool measure_together(Screening *screening, GError **error)
{
	Loop *loop = screening->position->loop;
	while (screening->variants->len > 0) {
		timeline_step(loop->timeline, "measuring %u choices against %s", screening->variants->len,
			      screening->reference->label);
		g_autoptr(GError) cause = NULL;
		guint blamed;
		g_autoptr(GPtrArray) comparisons = trial_run_many(loop, screening->reference, screening->variants,
								  loop->project->train, &rules, &blamed, &cause);
		for (guint i = 0; comparisons && i < comparisons->len; i++) {
			StageResult *result = screening->results->pdata[i];
			result->rival = screening->reference;
			result->screening = g_steal_pointer(&comparisons->pdata[i]);
			result->carried =
				screening->reference->leaves_out ? ratio_where_left_out(result->screening) : 0;
		}
		if (comparisons)
			return true;
		if (is_fatal(cause))
			return fail_with(error, g_steal_pointer(&cause));
		g_ptr_array_remove_index(screening->variants, blamed);
		attempt_drop(screening->position, g_ptr_array_remove_index(screening->results, blamed),
			     g_steal_pointer(&cause), NULL);
	}
	return true;
}

// Users' inputs are mostly not the training's, so the workloads that were left out count for more.
static double weighed(const Comparison *comparison, bool leaves_out)
{
	return leaves_out ? sqrt(comparison_score(comparison) * ratio_where_left_out(comparison))
			  : comparison_score(comparison);
}

static double score_of(const StageResult *result)
{
	return weighed(result->screening, result->rival->leaves_out);
}

// Partial training is for inputs that no screening has, so it need only be harmless.
static bool is_worth_keeping(const StageResult *result)
{
	double bar = result->stage == &stage_partial ? 1 + least_gain : 1 - least_gain;
	return score_of(result) < bar && result->carried < MAX(bar, 1);
}

// A combination that cannot be built or run is no worse than none.
static bool tolerate(GError *cause, GError **error)
{
	if (error_is(cause, REHONE_ERROR_INTERRUPTED))
		return fail_with(error, cause);
	if (cause)
		progress_warn("the choices together are dropped: %s", cause->message);
	g_clear_error(&cause);
	return true;
}

// Leaves in @steps all of them or only the best alone, whichever does better on fresh runs.
static bool settle_rivalry(const Screening *screening, GPtrArray *steps, guint best, GError **error)
{
	Loop *loop = screening->position->loop;
	const Variant *alone = screening->variants->pdata[best];
	GError *cause = NULL;
	Variant *together =
		attempt_combination(loop, screening->reference, steps, screening->reference->leaves_out, NULL, &cause);
	if (together)
		timeline_step(loop->timeline, "measuring %s against %s", together->label, alone->label);
	g_autoptr(Comparison) comparison =
		together ? trial_run(loop, alone, together, loop->project->train, &rules, &cause) : NULL;
	if (!comparison || weighed(comparison, alone->leaves_out) > 1 + least_gain / 2) {
		g_ptr_array_set_size(steps, 0);
		g_ptr_array_add(steps, ((StageResult *)screening->results->pdata[best])->step);
	}
	return tolerate(cause, error);
}

// The gain has been seen already, perhaps where training did not reach. Here it must only do no harm.
static bool adopt(Position *position, const GPtrArray *steps, GError **error)
{
	Loop *loop = position->loop;
	GError *cause = NULL;
	Variant *variant = attempt_combination(loop, position->tip, steps, false, NULL, &cause);
	if (variant)
		timeline_step(loop->timeline, "measuring %s against %s", variant->label, position->best->label);
	g_autoptr(Comparison) comparison =
		variant ? trial_run(loop, position->best, variant, loop->project->train, &rules, &cause) : NULL;
	if (comparison &&
	    comparison_score(comparison) < (position->best == loop->baseline ? 1 - least_gain / 2 : 1 + least_gain))
		position_take_the_lead(position, variant);
	return tolerate(cause, error);
}

static bool combine(const Screening *screening, GError **error)
{
	g_autoptr(GPtrArray) steps = g_ptr_array_new();
	const StageResult *best = NULL;
	FOR_EACH(const StageResult, result, screening->results) {
		if (!is_worth_keeping(result))
			continue;
		g_ptr_array_add(steps, result->step);
		best = !best || score_of(result) < score_of(best) ? result : best;
	}
	guint index = 0;
	g_ptr_array_find(screening->results, best, &index);
	return !best || ((steps->len == 1 || settle_rivalry(screening, steps, index, error)) &&
			 adopt(screening->position, steps, error));
}

bool choices_try(Position *position, const GPtrArray *results, GError **error)
{
	g_autoptr(GPtrArray) built = g_ptr_array_new();
	g_autoptr(GPtrArray) variants = g_ptr_array_new();
	Screening screening = { position, NULL, built, variants };
	return results->len == 0 || (choose_reference(&screening, error) && build_each(&screening, results, error) &&
				     measure_together(&screening, error) && combine(&screening, error));
}

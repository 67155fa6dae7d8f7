#include "optimize/attempt.h"

#include "base/progress.h"
#include "optimize/saved.h"
#include "optimize/stage_pgo.h"
#include "optimize/variants.h"

// The fewest in which a screening can show anything.
#define SCREENING_ROUNDS 10
#define UNCHANGED "it changes no code"

void position_take_the_lead(Position *position, Variant *variant)
{
	position->best = position->tip = variant;
	g_ptr_array_add(position->search->leaders, variant);
}

Variant *attempt_combination(Loop *loop, const Variant *base, const GPtrArray *steps, bool leaves_out, char **effect,
			     GError **error)
{
	g_autoptr(Manifest) recipe = variant_recipe(loop, base);
	bool renews = leaves_out != base->leaves_out;
	const Stage *stage = NULL;
	FOR_EACH(Step, step, steps) {
		g_autoptr(Manifest) before = recipe;
		recipe = stages_extend(before, step);
		stage = stage_find(step->stage);
		renews |=
			stage->precedes_counters || (stage == &stage_partial && loop->compiler->family != COMPILER_GCC);
	}
	if (renews && manifest_step(recipe, stage_pgo.name)) {
		g_autoptr(Manifest) before = recipe;
		if (!(recipe = pgo_renew(loop, before, leaves_out, error)))
			return NULL;
	}
	g_autofree char *steps_label = manifest_label(recipe);
	g_autofree char *label = g_strconcat(steps_label, leaves_out ? ", half trained" : NULL, NULL);
	Variant *variant = variant_build(loop, label, recipe, base, error);
	if (!variant)
		return NULL;
	variant->leaves_out = leaves_out;
	variant->parent = base;
	if (stage && (stage->is_choice || stage->trains_again) && variant_has_same_code(variant, base)) {
		fail(error, REHONE_ERROR_CHECK, UNCHANGED);
		return NULL;
	}
	g_autofree char *checked = variant_check(loop, variant, stage ? stage->name : NULL, error);
	if (checked && effect)
		*effect = g_strdup(checked);
	return checked ? variant : NULL;
}

// If no attempt works, the error is that of the first.
static Variant *make_variant(Loop *loop, StageResult *result, const Variant *base, GError **error)
{
	g_autoptr(GError) first = NULL;
	for (unsigned attempt = 0;; attempt++) {
		g_autoptr(GError) cause = NULL;
		Step *step = result->stage->prepare(result->stage, loop, base, attempt, &cause);
		g_autoptr(GPtrArray) steps = g_ptr_array_new();
		g_ptr_array_add(steps, step);
		if (step) {
			g_clear_pointer(&result->step, step_unref);
			result->step = step;
		}
		Variant *variant =
			step ? attempt_combination(loop, base, steps, base->leaves_out, &result->effect, &cause) : NULL;
		if (variant)
			return variant;
		bool interrupted = error_is(cause, REHONE_ERROR_INTERRUPTED);
		if (!first || interrupted) {
			g_clear_error(&first);
			first = g_steal_pointer(&cause);
		}
		if (!step || interrupted) {
			fail_with(error, g_steal_pointer(&first));
			return NULL;
		}
	}
}

static const char *reason_not_to_try(const Loop *loop, const Stage *stage, const Variant *base, double seconds_planned)
{
	const Project *project = loop->project;
	bool asked = project->stages->len > 0;
	if (loop_seconds_left(loop) <= 0)
		return "the budget was spent";
	if (!asked && project->goal != GOAL_SPEED && !stage->for_size_too)
		return "it is for speed, at a cost in size";
	if (stage->needs_pgo && !(base->recipe && manifest_step(base->recipe, stage_pgo.name)))
		return "it needs pgo";
	if ((stage->precedes_counters || stage->trains_again) &&
	    (project->pregenerated || project->save_directory || project_trains_an_app(project)))
		return "it needs a training of its own, which apps and saved profiles cannot have";
	if (!loop->targets && !stage->uses_profiles && !asked && !saved_has_mark(loop, stage->name))
		return "the run that saved the profiles did not keep it";
	double seconds = stage->builds * loop->build_seconds + SCREENING_ROUNDS * loop->training_seconds;
	if (stage->builds > 0 && loop->targets && seconds + seconds_planned > loop_seconds_to_explore(loop))
		return project->budget_seconds > 0 ? "too little of the budget was left"
						   : "it would take the run past 30 minutes; give a --budget";
	return NULL;
}

// A link that has dropped is no reason to drop a stage, and to go on.
static bool can_reach_targets(const Loop *loop)
{
	for (guint i = 0; loop->targets && i < loop->targets->len; i++)
		if (!target_is_reachable(loop->targets->pdata[i]))
			return false;
	return true;
}

bool attempt_drop(Position *position, StageResult *result, GError *cause, GError **error)
{
	bool broke = !error_is(cause, REHONE_ERROR_CHECK);
	g_free(result->problem);
	result->problem = g_strdup(cause->message);
	if (broke && (result->stage->essential || !can_reach_targets(position->loop) ||
		      error_is(cause, REHONE_ERROR_INTERRUPTED)))
		return fail_with(error, cause);
	if (broke || (result->step && !g_str_equal(cause->message, UNCHANGED)))
		progress_warn("%s is dropped: %s", result->stage->name, cause->message);
	if (broke && !position->search->failure)
		position->search->failure = g_error_copy(cause);
	g_error_free(cause);
	return true;
}

Variant *attempt_stage(Position *position, StageResult *result, const Variant *base, double seconds_planned,
		       GError **error)
{
	const char *reason = reason_not_to_try(position->loop, result->stage, base, seconds_planned);
	if (reason) {
		result->problem = g_strconcat("not tried: ", reason, NULL);
		return NULL;
	}
	GError *cause = NULL;
	Variant *variant = make_variant(position->loop, result, base, &cause);
	if (!variant)
		attempt_drop(position, result, cause, error);
	return variant;
}

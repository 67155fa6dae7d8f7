#include "optimize/search.h"

#include "base/progress.h"
#include "optimize/saved.h"
#include "optimize/variants.h"
#include "project/pointers.h"
#include "project/profiles.h"

static const TrialRules screening_rules = { .alpha = 0.05, .patience_rounds = 16, .patience_seconds = 10 };

// The next stage builds on `tip`. That is `best`, or has steps on top of it that were no help alone but may be
// in company, as a profile often is with LTO.
typedef struct {
	Search *search;
	Loop *loop;
	Variant *best;
	Variant *tip;
} Position;

static void result_free(void *pointer)
{
	StageResult *result = pointer;
	g_clear_pointer(&result->step, step_unref);
	g_free(result->effect);
	g_free(result->problem);
	g_clear_pointer(&result->screening, comparison_free);
	g_free(result);
}

Search *search_new(void)
{
	Search *search = g_new0(Search, 1);
	search->results = g_ptr_array_new_with_free_func(result_free);
	search->leaders = g_ptr_array_new();
	return search;
}

void search_free(Search *search)
{
	g_ptr_array_unref(search->results);
	g_ptr_array_unref(search->leaders);
	g_clear_error(&search->failure);
	g_free(search);
}

static void take_the_lead(Position *position, Variant *variant)
{
	position->best = position->tip = variant;
	g_ptr_array_add(position->search->leaders, variant);
}

static Manifest *load_stored(const Loop *loop, GError **error)
{
	g_autofree char *folder = profiles_folder(loop->project, loop->compiler->toolchain);
	g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL);
	bool wanted = loop->project->stages->len > 0 && file_exists(path);
	g_autoptr(Strings) fetched = wanted ? pointers_fetch(loop->project, NULL, error) : NULL;
	return !wanted ? manifest_new(loop->compiler->toolchain) : fetched ? manifest_load(folder, true, error) : NULL;
}

// Lists the stages, and builds the stored steps of those that are not to be tried.
static bool start(Position *position, GError **error)
{
	Loop *loop = position->loop;
	g_autoptr(Manifest) stored = load_stored(loop, error);
	if (!stored)
		return false;
	g_autoptr(Manifest) recipe = variant_recipe(loop, loop->baseline);
	const Strings *asked = loop->project->stages;
	for (const Stage *const *stage = stages; *stage; stage++) {
		StageResult result = { .stage = *stage,
				       .tried = asked->len == 0 || strings_contain(asked, (*stage)->name) };
		Step *step = result.tried ? NULL : manifest_step(stored, (*stage)->name);
		if (step) {
			result.step = step_ref(step);
			g_ptr_array_add(recipe->steps, step_ref(step));
		}
		if (result.tried || step)
			g_ptr_array_add(position->search->results, g_memdup2(&result, sizeof result));
	}
	if (recipe->steps->len == 0)
		return true;

	Variant *variant = variant_build(loop, NULL, recipe, NULL, error);
	g_autofree char *checked = variant ? variant_check(loop, variant, NULL, error) : NULL;
	if (checked)
		take_the_lead(position, variant);
	else
		g_prefix_error(error, "the stored stages no longer work, so run `rehone optimize` without --stages: ");
	return checked != NULL;
}

static Variant *build_and_check(const Position *position, StageResult *result, GError **error)
{
	g_autoptr(Manifest) base = variant_recipe(position->loop, position->tip);
	g_autoptr(Manifest) recipe = stages_extend(base, result->step);
	Variant *variant = variant_build(position->loop, NULL, recipe, position->tip, error);
	result->effect = variant ? variant_check(position->loop, variant, result->stage->name, error) : NULL;
	return result->effect ? variant : NULL;
}

// If no attempt works, the error is that of the first.
static Variant *make_variant(const Position *position, StageResult *result, GError **error)
{
	g_autoptr(GError) first = NULL;
	for (unsigned attempt = 0;; attempt++) {
		g_autoptr(GError) cause = NULL;
		Step *step = result->stage->prepare(position->loop, position->tip, attempt, &cause);
		if (step) {
			g_clear_pointer(&result->step, step_unref);
			result->step = step;
		}
		Variant *variant = step ? build_and_check(position, result, &cause) : NULL;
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

// A likely gain is enough here, since the proof will not let a false one ship.
static void judge(Position *position, Variant *variant, StageResult *result)
{
	double score = comparison_score(result->screening);
	if (score < (comparison_shows(result->screening, VERDICT_FASTER) ? 0.995 : 0.99))
		take_the_lead(position, variant);
	else if (score <= 1 || !comparison_shows(result->screening, VERDICT_SLOWER))
		position->tip = variant;
}

// A link that has dropped is no reason to drop a stage, and to go on.
static bool can_reach_targets(const Loop *loop)
{
	for (guint i = 0; loop->targets && i < loop->targets->len; i++)
		if (!target_is_reachable(loop->targets->pdata[i]))
			return false;
	return true;
}

static bool try_stage(Position *position, StageResult *result, GError **error)
{
	Loop *loop = position->loop;
	if (loop_seconds_left(loop) <= 0) {
		result->problem = g_strdup("not tried: the budget was spent");
		return true;
	}
	const char *name = result->stage->name;
	if (!loop->targets && !result->stage->uses_profiles && loop->project->stages->len == 0 &&
	    !saved_has_mark(loop, name)) {
		result->problem = g_strdup("not tried: the run that saved the profiles did not keep it");
		return true;
	}
	g_autoptr(GError) cause = NULL;
	Variant *variant = make_variant(position, result, &cause);
	if (variant && !loop->targets) {
		take_the_lead(position, variant);
		return true;
	}
	if (variant) {
		timeline_step(loop->timeline, "measuring %s against %s", variant->label, position->best->label);
		result->rival = position->best;
		result->screening =
			trial_run(loop, position->best, variant, loop->project->train, &screening_rules, &cause);
	}
	if (result->screening) {
		judge(position, variant, result);
		return true;
	}

	bool broke = !error_is(cause, REHONE_ERROR_CHECK);
	result->problem = g_strdup(cause->message);
	if (broke && (variant || result->stage->essential || !can_reach_targets(loop) ||
		      error_is(cause, REHONE_ERROR_INTERRUPTED)))
		return fail_with(error, g_steal_pointer(&cause));
	if (broke || result->step)
		progress_warn("%s is dropped: %s", name, cause->message);
	if (broke && !position->search->failure)
		position->search->failure = g_steal_pointer(&cause);
	return true;
}

bool search_run(Search *search, Loop *loop, GError **error)
{
	Position position = { search, loop, loop->baseline, loop->baseline };
	if (!start(&position, error))
		return false;
	bool measured = false;
	FOR_EACH(StageResult, result, search->results) {
		if (result->tried && !try_stage(&position, result, error))
			return false;
		measured |= result->screening || (!loop->targets && result->effect);
	}
	// "No gain" would be a claim about something that was never measured.
	return measured || !search->failure || fail_with(error, g_steal_pointer(&search->failure));
}

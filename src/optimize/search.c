#include "optimize/search.h"

#include "optimize/choices.h"
#include "optimize/variants.h"
#include "project/pointers.h"
#include "project/profiles.h"

static const TrialRules screening_rules = {
	.alpha = 0.05, .patience_rounds = 16, .patience_seconds = 10, .is_screening = true
};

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
	bool code_changes = false;
	for (const Stage *const *stage = stages; *stage; stage++) {
		StageResult result = { .stage = *stage,
				       .tried = asked->len == 0 || strings_contain(asked, (*stage)->name) };
		code_changes |= result.tried;
		Step *step = result.tried || (code_changes && (*stage)->trains_again)
				     ? NULL
				     : manifest_step(stored, (*stage)->name);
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
		position_take_the_lead(position, variant);
	else
		g_prefix_error(error, "the stored stages no longer work, so run `rehone optimize` without --stages: ");
	return checked != NULL;
}

// A likely gain is enough here, since the proof will not let a false one ship.
static void judge(Position *position, Variant *variant, StageResult *result)
{
	double score = comparison_score(result->screening);
	if (score < (comparison_shows(result->screening, VERDICT_FASTER) ? 0.995 : 0.99))
		position_take_the_lead(position, variant);
	else if (!result->stage->trains_again && (score <= 1 || !comparison_shows(result->screening, VERDICT_SLOWER)))
		position->tip = variant;
}

static bool try_stage(Position *position, StageResult *result, GError **error)
{
	Loop *loop = position->loop;
	const Variant *base = position->tip;
	if (result->stage->replaces && base->parent && manifest_step(base->recipe, result->stage->replaces))
		base = base->parent;
	g_autoptr(GError) cause = NULL;
	Variant *variant = attempt_stage(position, result, base, 0, &cause);
	if (!variant)
		return !cause || fail_with(error, g_steal_pointer(&cause));
	if (!loop->targets) {
		position_take_the_lead(position, variant);
		return true;
	}
	timeline_step(loop->timeline, "measuring %s against %s", variant->label, position->best->label);
	result->rival = position->best;
	result->screening = trial_run(loop, position->best, variant, loop->project->train, &screening_rules, &cause);
	if (result->screening)
		judge(position, variant, result);
	else if (!error_is(cause, REHONE_ERROR_CHECK))
		return fail_with(error, g_steal_pointer(&cause));
	return !cause || attempt_drop(position, result, g_steal_pointer(&cause), error);
}

static bool try_all(Position *position, GError **error)
{
	g_autoptr(GPtrArray) choices = g_ptr_array_new();
	FOR_EACH(StageResult, result, position->search->results) {
		if (!result->tried)
			continue;
		if (result->stage->is_choice && position->loop->targets) {
			g_ptr_array_add(choices, result);
			continue;
		}
		if (!choices_try(position, choices, error) || !try_stage(position, result, error))
			return false;
		g_ptr_array_set_size(choices, 0);
	}
	return choices_try(position, choices, error);
}

bool search_run(Search *search, Loop *loop, GError **error)
{
	Position position = { search, loop, loop->baseline, loop->baseline };
	if (!start(&position, error) || !try_all(&position, error))
		return false;
	bool measured = false;
	FOR_EACH(const StageResult, result, search->results)
		measured |= result->screening || (!loop->targets && result->effect);
	// "No gain" would be a claim about something that was never measured.
	return measured || !search->failure || fail_with(error, g_steal_pointer(&search->failure));
}

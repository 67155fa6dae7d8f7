#include "optimize/proof.h"

#include "base/progress.h"
#include "optimize/variants.h"
#include "report/report.h"

// The 5% chance of a false claim is shared among the attempts beforehand.
static const double attempt_alphas[] = { 0.03, 0.01, 0.01 };

// The least number of rounds is fixed, because stopping early flatters a small gain.
static const TrialRules proof_rules = { .least_rounds = 30, .patience_rounds = 30, .patience_seconds = 15 };

Proof *proof_new(void)
{
	Proof *proof = g_new0(Proof, 1);
	proof->refusals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return proof;
}

void proof_free(Proof *proof)
{
	g_clear_pointer(&proof->train, comparison_free);
	g_clear_pointer(&proof->test, comparison_free);
	g_hash_table_unref(proof->refusals);
	g_free(proof);
}

// With @strict each workload must be shown to be within the margin; otherwise none may be shown to be beyond it.
static bool check_guards(const Comparison *comparison, bool strict, GError **error)
{
	for (guint w = 0; w < comparison->workloads->len; w++) {
		const WorkloadResult *result = &g_array_index(comparison->workloads, WorkloadResult, w);
		guint worst = comparison->metric_count > 1 && result->estimates[1].high > result->estimates[0].high;
		g_autofree char *ratio = estimate_text(&result->estimates[worst]);
		bool beyond = result->estimates[worst].low > 1 + GUARD_MARGIN;
		if (strict ? !result->within_margin : beyond)
			return fail(error, REHONE_ERROR_CHECK, "%s %.0f%% worse than the baseline on %s: %s %s",
				    beyond ? "over" : "may be over", 100 * GUARD_MARGIN, result->name,
				    comparison->metrics[worst]->name, ratio);
	}
	return true;
}

static Comparison *measure(const Loop *loop, const Variant *variant, const GPtrArray *workloads,
			   const TrialRules *rules, GError **error)
{
	timeline_step(loop->timeline, "confirming %s on the %s workloads", variant->label,
		      workloads == loop->project->test ? "test" : "training");
	g_autoptr(Comparison) comparison = trial_run(loop, loop->baseline, variant, workloads, rules, error);
	return comparison && check_guards(comparison, rules->guard, error) ? g_steal_pointer(&comparison) : NULL;
}

static bool gains(const Comparison *comparison)
{
	return comparison && comparison_shows(comparison, VERDICT_FASTER) && comparison_score(comparison) < 1;
}

// Fails with REHONE_ERROR_CHECK if the variant may not ship; @harms then says whether a guard was the reason.
static bool confirm(Proof *proof, const Loop *loop, Variant *variant, double alpha, bool *harms, GError **error)
{
	const Project *project = loop->project;
	bool has_tests = project->test->len > 0;
	TrialRules rules = proof_rules;
	rules.alpha = alpha;
	rules.guard = true;
	g_autoptr(Comparison) test = has_tests ? measure(loop, variant, project->test, &rules, error) : NULL;
	*harms = has_tests && !test;
	rules.guard = false;
	rules.needs_verdict = !gains(test);
	g_autoptr(Comparison) train = *harms ? NULL : measure(loop, variant, project->train, &rules, error);
	if (!train)
		return false;
	g_autofree char *ratio = estimate_text(&train->overall[0]);
	if (!gains(train) && !gains(test))
		return fail(error, REHONE_ERROR_CHECK, "its gain did not hold up on fresh runs: %s %s",
			    train->metrics[0]->name, ratio);
	proof->winner = variant;
	proof->train = g_steal_pointer(&train);
	proof->test = g_steal_pointer(&test);
	return true;
}

// The same recipe in a form that leaves untrained code at full speed, or NULL if there is none.
static Variant *build_sparing(Loop *loop, const Variant *variant, GError **error)
{
	FOR_EACH(const Step, step, variant->recipe->steps) {
		const Stage *stage = stage_find(step->stage);
		g_autoptr(Step) sparing = stage->spare_untrained ? stage->spare_untrained(loop, step, error) : NULL;
		if (!sparing)
			continue;
		g_autoptr(Manifest) recipe = stages_extend(variant->recipe, sparing);
		g_autofree char *label = g_strdup_printf("%s, partial training", variant->label);
		Variant *built = variant_build(loop, label, recipe, NULL, error);
		g_autofree char *checked = built ? variant_check(loop, built, NULL, error) : NULL;
		return checked ? built : NULL;
	}
	return NULL;
}

bool proof_run(Proof *proof, Loop *loop, const Search *search, GError **error)
{
	if (!loop->targets) {
		proof->winner = search->leaders->len ? search->leaders->pdata[search->leaders->len - 1] : NULL;
		return proof->winner ||
		       fail(error, REHONE_ERROR_INPUT, "no stage could be built from %s", loop->project->pregenerated);
	}
	// The next to try is at the end.
	g_autoptr(GPtrArray) candidates = g_ptr_array_new();
	g_ptr_array_extend(candidates, search->leaders, NULL, NULL);
	for (size_t attempt = 0; attempt < G_N_ELEMENTS(attempt_alphas) && candidates->len > 0; attempt++) {
		Variant *variant = g_ptr_array_remove_index(candidates, candidates->len - 1);
		g_autoptr(GError) cause = NULL;
		bool harms;
		if (confirm(proof, loop, variant, attempt_alphas[attempt], &harms, &cause))
			return true;
		if (!error_is(cause, REHONE_ERROR_CHECK))
			return fail_with(error, g_steal_pointer(&cause));
		progress_say("%s will not ship: %s", variant->label, cause->message);
		g_hash_table_insert(proof->refusals, variant, g_strdup(cause->message));

		g_autoptr(GError) problem = NULL;
		bool worth_a_build = harms && attempt == 0 && loop_seconds_left(loop) > 0;
		Variant *sparing = worth_a_build ? build_sparing(loop, variant, &problem) : NULL;
		if (sparing)
			g_ptr_array_add(candidates, sparing);
		else if (error_is(problem, REHONE_ERROR_INTERRUPTED))
			return fail_with(error, g_steal_pointer(&problem));
		else if (problem)
			progress_warn("%s with partial training is dropped: %s", variant->label, problem->message);
	}
	return true;
}

#include "optimize/outcome.h"

#include "base/tree.h"
#include "bench/units.h"
#include "project/profiles.h"

#include <math.h>

static bool is_kept(const StageResult *result, const Proof *proof)
{
	return proof->winner && manifest_step(proof->winner->recipe, result->stage->name);
}

// Why the last variant with this stage that came to the proof did not ship, or NULL.
static char *refusal_of(const Loop *loop, const StageResult *result, const Proof *proof)
{
	for (guint i = loop->variants->len; i-- > 0;) {
		const Variant *variant = loop->variants->pdata[i];
		const char *refusal = g_hash_table_lookup(proof->refusals, variant);
		if (refusal && manifest_step(variant->recipe, result->stage->name))
			return g_strdup_printf("%s: %s", variant->label, refusal);
	}
	return NULL;
}

static char *reason_for(const Loop *loop, const StageResult *result, const Proof *proof)
{
	if (result->problem)
		return g_strndup(result->problem, strcspn(result->problem, "\n"));
	char *refusal = is_kept(result, proof) ? NULL : refusal_of(loop, result, proof);
	if (refusal)
		return refusal;
	if (!result->tried)
		return g_strdup("stored by an earlier run");
	if (!result->screening)
		return result->effect && !loop->targets ? g_strconcat("not measured; ", result->effect, NULL)
							: g_strdup("not reached");
	bool gained = comparison_score(result->screening) < 0.995;
	const char *finding =
		comparison_shows(result->screening, VERDICT_SLOWER) && !gained ? "worse than" : "no gain over";
	if (is_kept(result, proof))
		return g_strdup_printf("%s%s", gained ? "" : "no gain alone, but later stages build on it; ",
				       result->effect);
	return g_strdup_printf("%s %s; %s", finding, result->rival->label, result->effect);
}

// The first metric's figures stand in @object itself, and every metric's under its own key.
static json_t *estimates_to_json(const Comparison *comparison, const Estimate *estimates, const WorkloadResult *result)
{
	json_t *object = json_object();
	if (result)
		json_object_set_new(object, "name", json_text(result->name));
	estimate_to_json(&estimates[0], object);
	for (guint m = 0; m < comparison->metric_count; m++) {
		const Metric *metric = comparison->metrics[m];
		json_t *figures = result ? json_pack("{s:f, s:f}", "baseline", result->baseline[m], "optimised",
						     result->candidate[m])
					 : json_object();
		estimate_to_json(&estimates[m], figures);
		json_object_set_new(object, metric->key, figures);
	}
	return object;
}

static json_t *comparison_to_json(const Comparison *comparison)
{
	if (!comparison)
		return json_null();
	json_t *workloads = json_array();
	for (guint w = 0; w < comparison->workloads->len; w++) {
		const WorkloadResult *result = &g_array_index(comparison->workloads, WorkloadResult, w);
		json_array_append_new(workloads, estimates_to_json(comparison, result->estimates, result));
	}
	json_t *object = estimates_to_json(comparison, comparison->overall, NULL);
	json_object_set_new(object, "workloads", workloads);
	return object;
}

static void add_hash(json_t *hashes, const char *path)
{
	g_autofree char *hash = file_sha256(path, NULL);
	g_autofree char *key = g_utf8_make_valid(path_for_user(path), -1);
	json_object_set_new(hashes, key, json_text(hash));
}

static void add_binary_hashes(json_t *hashes, const Variant *variant)
{
	for (guint i = 0; variant && i < variant->build->binary_count; i++)
		add_hash(hashes, build_binary(variant->build, i)->path);
}

void outcome_report_progress(const Loop *loop, const Search *search, const Proof *proof, Report *report)
{
	json_t *stage_list = json_array();
	FOR_EACH(const StageResult, result, search->results) {
		g_autofree char *reason = reason_for(loop, result, proof);
		json_array_append_new(stage_list, json_pack("{s:s, s:b, s:o, s:o}", "name", result->stage->name, "kept",
							    is_kept(result, proof), "reason", json_text(reason),
							    "screening", comparison_to_json(result->screening)));
	}
	json_t *builds = json_array();
	FOR_EACH(const Variant, variant, loop->variants)
		json_array_append_new(builds, json_pack("{s:s, s:o}", "name", variant->label, "logs",
							json_text(variant->session->directory)));
	json_t *hashes = json_object();
	add_binary_hashes(hashes, loop->baseline);
	add_binary_hashes(hashes, proof->winner);

	double commands_seconds = loop->builder.target ? target_busy_seconds(loop->builder.target) : 0;
	for (guint i = 0; loop->targets && i < loop->targets->len; i++)
		commands_seconds += target_busy_seconds(loop->targets->pdata[i]);
	json_object_update_new(
		report->json, json_pack("{s:o, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:f, s:f}", "baseline",
					json_text(loop->baseline ? build_binary(loop->baseline->build, 0)->path : NULL),
					"goal", goal_name(loop->project->goal), "toolchain",
					json_text(loop->compiler ? loop->compiler->toolchain : NULL), "stages",
					stage_list, "notes", json_from_strings(loop->notes), "builds", builds, "sha256",
					hashes, "steps", timeline_finish(loop->timeline), "seconds",
					timeline_seconds(loop->timeline), "commands_seconds", commands_seconds));
}

static void add_stage_table(const Loop *loop, const Search *search, const Proof *proof, Report *report)
{
	const Metric *const *judged = goal_metrics(loop->project->goal);
	g_autofree char *first = g_strconcat(">", judged[0]->name, NULL);
	g_autofree char *second = judged[1] ? g_strconcat(">", judged[1]->name, NULL) : NULL;
	Table *table = report_table(report, second ? STRV("stage", "result", first, second, "why")
						   : STRV("stage", "result", first, "why"));
	FOR_EACH(const StageResult, result, search->results) {
		table_cell(table, "%s", result->stage->name);
		table_cell(table, "%s", is_kept(result, proof) ? "kept" : "dropped");
		for (guint m = 0; judged[m]; m++) {
			if (result->screening)
				table_cell(table, "%+.1f%%", 100 * (result->screening->overall[m].ratio - 1));
			else
				table_cell(table, "-");
		}
		table_take(table, reason_for(loop, result, proof));
	}
}

// With no @result, the row is for all the workloads together.
static void add_rows(Table *table, const char *set, const Comparison *comparison, const WorkloadResult *result)
{
	for (guint m = 0; m < comparison->metric_count; m++) {
		const Metric *metric = comparison->metrics[m];
		const Estimate *estimate = result ? &result->estimates[m] : &comparison->overall[m];
		table_cell(table, "%s", set);
		table_cell(table, "%s", result ? result->name : "(all)");
		table_cell(table, "%s", metric->name);
		table_take(table, result ? unit_format(result->baseline[m], metric->unit) : g_strdup(""));
		table_take(table, result ? unit_format(result->candidate[m], metric->unit) : g_strdup(""));
		table_take(table, estimate_text(estimate));
		table_cell(table, "%s", unit_verdict(metric->unit, false, estimate->verdict));
	}
}

static void add_comparison(Table *table, const char *set, const Comparison *comparison)
{
	for (guint w = 0; comparison && w < comparison->workloads->len; w++)
		add_rows(table, set, comparison, &g_array_index(comparison->workloads, WorkloadResult, w));
	if (comparison && comparison->workloads->len > 1)
		add_rows(table, set, comparison, NULL);
}

static char *gain_text(const Comparison *comparison)
{
	g_autoptr(Strings) parts = strings_new();
	for (guint m = 0; m < comparison->metric_count; m++) {
		const Estimate *estimate = &comparison->overall[m];
		const char *name = comparison->metrics[m]->name;
		if (estimate->verdict == VERDICT_FASTER)
			strings_addf(parts, "%.1f%% less %s (%.2fx)", 100 * (1 - estimate->ratio), name,
				     1 / estimate->ratio);
		else if (estimate->verdict == VERDICT_SLOWER)
			strings_addf(parts, "%.1f%% more %s", 100 * (estimate->ratio - 1), name);
		else
			strings_addf(parts, "no proven change in %s", name);
	}
	return strings_join(parts, " and ");
}

static void report_winner(const Proof *proof, Report *report)
{
	Table *table = report_table(report, STRV("set", "workload", "metric", ">baseline", ">optimised",
						 "ratio (95% interval)", "verdict"));
	add_comparison(table, "training", proof->train);
	add_comparison(table, "test", proof->test);
	g_autofree char *gain = gain_text(proof->test ? proof->test : proof->train);
	if (proof->test)
		report_line(report, "%s: %s on the test workloads.", proof->winner->label, gain);
	else
		report_line(report,
			    "%s: %s. This figure is from the training input; other inputs will gain less. Give --test "
			    "to measure that.",
			    proof->winner->label, gain);
}

static void report_profiles(const Loop *loop, bool stored, Report *report)
{
	g_autofree char *folder = profiles_folder(loop->project, loop->compiler->toolchain);
	json_object_set_new(report->json, "profiles", json_text(stored ? folder : NULL));
	if (stored)
		report_line(report, "profiles: %s (commit this; `rehone build` builds from it)", path_for_user(folder));
	else if (file_exists(folder))
		report_line(report, "profiles: %s is unchanged", path_for_user(folder));
	g_autoptr(Strings) names = stored ? tree_files(folder) : strings_new();
	FOR_EACH_STRING(name, names) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		add_hash(json_object_get(report->json, "sha256"), path);
	}
}

void outcome_report_result(const Loop *loop, const Search *search, const Proof *proof, bool stored, Report *report)
{
	add_stage_table(loop, search, proof, report);
	if (proof->winner && !loop->targets)
		report_line(report,
			    "%s: built from pregenerated profiles. No workload has run, so neither its output nor its "
			    "gain is checked.",
			    proof->winner->label);
	else if (proof->winner)
		report_winner(proof, report);
	else
		report_line(report, "No gain was proven, so the result is the baseline.");
	FOR_EACH_STRING(note, loop->notes)
		report_line(report, "%s", note);

	const Build *build = (proof->winner ? proof->winner : loop->baseline)->build;
	g_autoptr(Strings) paths = strings_new();
	for (guint i = 0; i < build->binary_count; i++) {
		strings_add(paths, build_binary(build, i)->path);
		report_line(report, "binary:   %s", path_for_user(build_binary(build, i)->path));
	}
	g_autofree char *library_path = strings_join(build->library_path, ":");
	if (*library_path)
		report_line(report, "run with: LD_LIBRARY_PATH=%s", library_path);
	report_profiles(loop, stored, report);

	// The baseline is the same file as itself.
	const Estimate identity = { .verdict = VERDICT_EQUIVALENT, .ratio = 1, .low = 1, .high = 1 };
	const Comparison *headline = proof->test ? proof->test : proof->train;
	const Estimate unknown = { .verdict = VERDICT_UNDECIDED, .ratio = NAN, .low = NAN, .high = NAN };
	estimate_to_json(headline ? &headline->overall[0] : proof->winner ? &unknown : &identity, report->json);
	json_object_update_new(report->json,
			       json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "binary", json_text(paths->pdata[0]),
					 "binaries", json_from_strings(paths), "library_path",
					 json_from_strings(build->library_path), "measured_on",
					 json_text(!headline	 ? NULL
						   : proof->test ? "test"
								 : "train"),
					 "train", comparison_to_json(proof->train), "test",
					 comparison_to_json(proof->test)));
}

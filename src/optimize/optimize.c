#include "optimize/optimize.h"

#include "base/progress.h"
#include "base/tree.h"

#include "optimize/behaviour.h"
#include "optimize/outcome.h"
#include "optimize/outcome_json.h"
#include "optimize/page.h"
#include "optimize/repeat.h"
#include "optimize/saved.h"
#include "optimize/ship.h"
#include "optimize/variants.h"
#include "project/profiles.h"

#include <unistd.h>

static void loop_clear(Loop *loop)
{
	// No process may be left when the user's files go back.
	g_clear_pointer(&loop->targets, g_ptr_array_unref);
	g_clear_pointer(&loop->builder.target, target_close);
	g_clear_pointer(&loop->guard, guard_free);
	g_ptr_array_unref(loop->variants);
	g_clear_pointer(&loop->compiler, compiler_free);
	g_clear_pointer(&loop->cache, cache_free);
	json_decref(loop->unreached);
	g_hash_table_unref(loop->expectations);
	g_ptr_array_unref(loop->notes);
	timeline_free(loop->timeline);
	g_clear_pointer(&loop->workspace, workspace_close);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loop, loop_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proof, proof_free)

static bool find_workloads_a_place(Loop *loop, GError **error)
{
	const Project *project = loop->project;
	if (!project->pregenerated)
		return saved_begin(loop, error) && (loop->targets = targets_open(&project->target, error));
	if (project->save_directory)
		return fail(error, REHONE_ERROR_INPUT, "give either --profile-save-dir or --pregenerated-profiles");
	return g_file_test(project->pregenerated, G_FILE_TEST_IS_DIR) ||
	       fail(error, REHONE_ERROR_INPUT,
		    "--pregenerated-profiles: %s is not a directory. Name one that --profile-save-dir has filled",
		    project->pregenerated);
}

static bool set_up(Loop *loop, GError **error)
{
	const Project *project = loop->project;
	if (!project_check_build(project, error) || !project_check_workloads(project, error) ||
	    !stages_check_names(project->stages, error) || !(loop->builder.target = target_open(NULL, NULL, error)) ||
	    !find_workloads_a_place(loop, error) || !(loop->workspace = workspace_open(project->root, error)))
		return false;
	g_autofree char *profiles = profiles_folder(project, "");
	if (access(file_exists(profiles) ? profiles : project->root, W_OK) != 0) {
		loop->project->profiles_parent = g_strdup(loop->workspace->path);
		loop_note(loop,
			  "The tree is read-only, so the profiles go to %s/" PROFILES_FOLDER ". Copy them from there.",
			  loop->workspace->path);
	}
	loop->builder.project = project;
	loop->builder.workspace = loop->workspace;
	if (!(loop->guard = guard_new(project, loop->workspace, error)) ||
	    !(loop->cache = cache_open(project, loop->workspace, error)))
		return false;
	loop->builder.epoch = cache_epoch(loop->cache);
	return true;
}

// A library in every process of the build is a last resort, so a build gets it only once it has shown the need.
static bool build_baseline(Loop *loop, GError **error)
{
	json_auto_t *known = cache_get(loop->cache, "intercepts");
	loop->project->intercepts = known != NULL;
	g_autoptr(GError) cause = NULL;
	if ((loop->baseline = variant_build(loop, "baseline", NULL, NULL, &cause)))
		return true;
	if (known || !g_str_has_prefix(cause->message, BUILD_MISSED))
		return fail_with(error, g_steal_pointer(&cause));
	g_autoptr(Strings) none = strings_new();
	g_ptr_array_set_size(loop->variants, 0);
	cache_keep_builds(loop->cache, none);
	return cache_put(loop->cache, "intercepts", json_object(), error) && build_baseline(loop, error);
}

static bool establish_baseline(Loop *loop, GError **error)
{
	g_autofree char *page = page_path(loop);
	g_autofree char *summary = workspace_path(loop->workspace, PAGE_SUMMARY, NULL);
	if (!tree_remove(page, error) || !tree_remove(summary, error) || !build_baseline(loop, error) ||
	    !cache_trust(loop->cache, loop->baseline->build, error))
		return false;
	const Build *build = loop->baseline->build;
	if (!(loop->compiler = build_compiler(build, error)))
		return false;
	if (build->journal->compiles->len > 0 && loop->compiler->family != COMPILER_RUST &&
	    !build_mostly(build, RECORD_OPTIMISED, NULL))
		loop_note(loop,
			  "The build compiles without optimisation. Add -O2, or choose its release configuration.");
	g_autoptr(Strings) changes = guard_changes(loop->guard);
	g_autofree char *names = strings_summary(changes);
	if (changes->len > 0)
		loop_note(loop, "The build wrote to your tree: %s. A build that does not mention $OUT runs in a copy.",
			  names);
	FOR_EACH_STRING(note, loop->notes)
		progress_warn("%s", note);

	if (!loop->targets)
		return true;
	timeline_step(loop->timeline, "running the workloads on the baseline");
	return behaviour_learn(loop, error);
}

static void remove_spare_builds(const Loop *loop, const Variant *winner)
{
	g_autoptr(Strings) names = strings_new();
	FOR_EACH(const Variant, variant, loop->variants) {
		strings_add(names, path_name(variant->session->directory));
		// Debug information names the directory in which the objects were compiled.
		bool wanted =
			variant == loop->baseline || variant == winner || (winner && variant == winner->relinked_from);
		if (!wanted && !variant->keep)
			tree_remove(variant->session->products, NULL);
	}
	cache_keep_builds(loop->cache, names);
}

static bool conclude(Loop *loop, const Variant *winner, GError **error)
{
	remove_spare_builds(loop, winner);
	for (guint i = 0; loop->targets && i < loop->targets->len; i++)
		FOR_EACH_STRING(notice, target_notices(loop->targets->pdata[i]))
			loop_note(loop, "%s", notice);
	for (guint i = 0; winner && i < winner->recipe->steps->len; i++)
		if (!saved_add_mark(loop, ((const Step *)winner->recipe->steps->pdata[i])->stage, error))
			return false;
	return true;
}

bool optimize_run(Project *project, Report *report, GError **error)
{
	g_auto(Loop) loop = {
		.project = project,
		.timeline = timeline_new(),
		.variants = g_ptr_array_new_with_free_func((GDestroyNotify)variant_free),
		.expectations = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
		.notes = strings_new(),
	};
	g_autoptr(Search) search = search_new();
	g_autoptr(Proof) proof = proof_new();
	bool done = set_up(&loop, error);
	if (done && repeat_recall(&loop, report))
		return true;
	done = done && establish_baseline(&loop, error) && search_run(search, &loop, error) &&
	       proof_run(proof, &loop, search, error);
	bool stored = done && ship_has_news(search, proof);
	if (stored)
		timeline_step(loop.timeline, "storing the profiles");
	done = done && (!stored || ship_store(&loop, proof, error)) && conclude(&loop, proof->winner, error) &&
	       page_write(&loop, search, proof, report, error);
	outcome_json_progress(&loop, search, proof, report->json);
	if (!done)
		return false;
	outcome_json_result(&loop, proof, stored, report->json);
	outcome_write(&loop, search, proof, stored, report);
	return repeat_remember(&loop, report, error);
}

// `rehone suite --profile`.
#include "art/session.h"

#include "base/progress.h"
#include "profile/annotate.h"
#include "profile/breakdown.h"
#include "profile/export.h"
#include "profile/recorder.h"

enum {
	ROWS = 5,
	LISTINGS = 5,
};

// Frame pointers and the map of compiled methods, without which a JVM's stacks mean nothing.
#define JVM_FLAGS STRV("-XX:+PreserveFramePointer", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit")

static bool write_findings(const char *directory, Report *report, json_t *entry, GError **error)
{
	g_autoptr(Recording) recording = recording_load(STRV(directory), &(RecordingOptions){ .stacks = true }, error);
	if (!recording)
		return false;
	g_autoptr(Report) top = report_new();
	g_autoptr(Report) annotated = report_new();
	breakdown_write(recording, &(BreakdownOptions){ .top = ROWS, .with_json = true }, top, NULL);
	annotate_write(recording, &(ListingOptions){ .top = LISTINGS }, annotated, NULL);
	g_autofree char *table = report_render_text(top);
	g_autofree char *listings = report_render_text(annotated);
	report_heading(report, "%s", g_strchomp(table));
	json_object_update(entry, top->json);

	g_autofree char *listings_path = g_build_filename(directory, "annotated.txt", NULL);
	g_autofree char *page_path = g_build_filename(directory, "flamegraph.html", NULL);
	g_autoptr(GBytes) page = export_flame_graph(recording, NULL, top, &(ExportOptions){ 0 });
	report_line(report, "The hot spots are in %s and %s.", listings_path, path_name(page_path));
	return file_write_text(listings_path, listings, error) &&
	       file_write(page_path, g_bytes_get_data(page, NULL), g_bytes_get_size(page), error);
}

// The sampled files are cached by the recorder, but these are not all sampled. A JVM leaves its maps in /tmp.
static bool tidy(const Runtime *runtime, const char *directory, GError **error)
{
	static const char script[] =
		"cd \"$0\" && for pid in $(cat pids); do rm -f /tmp/perf-$pid.map; done; rm -f pids";
	g_autofree char *compiled = g_build_filename(runtime->directory, "oat", NULL);
	g_autofree char *copy = g_build_filename(directory, BINARY_CACHE, compiled, NULL);
	g_autofree char *said = target_capture(runtime->target, STRV("sh", "-c", script, runtime->directory), error);
	return said && (!runtime->is_art || target_pull(runtime->target, compiled, copy, error));
}

static bool profile_one(Suite *suite, const JavaFile *file, const Runtime *runtime, const char *name,
			Recorder *recorder, Report *report, GError **error)
{
	const SuiteOptions *options = suite->options;
	// Its checks are no part of the work, so they have a run of their own.
	g_autoptr(Strings) checked = suite_arguments(suite, file, runtime->target, true, error);
	guint side = 0;
	g_ptr_array_find(suite->runtimes, runtime, &side);
	g_autoptr(Strings) arguments = checked ? suite_arguments(suite, file, runtime->target, false, error) : NULL;
	if (!arguments ||
	    !target_run(runtime->target, suite_job(suite, file, runtime->target, side, checked), NULL, error))
		return false;
	g_autoptr(Strings) command = strings_from(
		STRV("sh", "-c", "cd \"$0\" && echo $$ >>pids && exec \"$@\" >/dev/null", runtime->directory));
	g_autoptr(Strings) words = runtime_words(runtime, runtime->is_art ? NULL : JVM_FLAGS, strings_strv(arguments));
	strings_add_all(command, strings_strv(words));
	RecorderOptions recording = { .command = strings_strv(command),
				      .name = (char *)name,
				      .cpus = (char *)suite->cpus,
				      .all_events = !options->single_event,
				      .events =
					      options->single_event ? (char *[]){ options->single_event, NULL } : NULL,
				      .call_graph = runtime->is_art ? "dwarf" : "fp",
				      .as_it_is = true };
	int status;
	g_autofree char *directory = recorder_add(recorder, &recording, &status, error);
	if (!directory || !tidy(runtime, recorder_directory(recorder), error))
		return false;
	if (status != 0)
		return fail(error, status > 128 ? REHONE_ERROR_INTERRUPTED : REHONE_ERROR_FAILED,
			    "%s ended with status %d while it was recorded", file->id, status);
	json_t *entry = json_pack("{s:o, s:o, s:o}", "name", json_text(file->id), "side",
				  json_text(suite->sides->pdata[side]), "directory", json_text(directory));
	json_array_append_new(json_object_get(report->json, "profiles"), entry);
	return write_findings(directory, report, entry, error);
}

bool suite_profile(Suite *suite, Report *report, GError **error)
{
	if (suite->targets->len > 1)
		return fail(error, REHONE_ERROR_INPUT, "--profile takes one --target");
	Target *target = suite->targets->pdata[0];
	g_autoptr(Recorder) recorder = recorder_new(target, suite->options->simpleperf, NULL, error);
	if (!recorder)
		return false;
	progress_end();
	json_object_set_new(report->json, "profiles", json_array());
	g_autoptr(Strings) failed = strings_new();
	for (guint i = 0; i < suite->chosen->len * suite->sides->len; i++) {
		const JavaFile *file = suite->chosen->pdata[i / suite->sides->len];
		guint side = i % suite->sides->len;
		const char *plain = file->id + (g_str_has_prefix(file->id, "benchmarks/") ? strlen("benchmarks/") : 0);
		g_autofree char *name =
			suite->sides->len > 1 ? g_strdup_printf("%s-%u", plain, side + 1) : g_strdup(plain);
		g_autoptr(GError) cause = NULL;
		if (profile_one(suite, file, suite_runtime(suite, target, side), name, recorder, report, &cause))
			continue;
		if (error_is(cause, REHONE_ERROR_INTERRUPTED) || !target_is_reachable(target))
			return fail_with(error, g_steal_pointer(&cause));
		progress_warn("%s", cause->message);
		strings_add_once(failed, file->id);
	}
	g_autofree char *names = strings_summary(failed);
	return failed->len == 0 || fail(error, REHONE_ERROR_FAILED, "%u of %u could not be profiled: %s", failed->len,
					suite->chosen->len, names);
}

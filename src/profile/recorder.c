#include "profile/recorder.h"

#include "base/process.h"
#include "base/progress.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/tree.h"
#include "profile/binary_cache.h"
#include "profile/profiler.h"
#include "profile/summary.h"

#include <errno.h>
#include <unistd.h>

struct Recorder {
	Target *target;
	Profiler *profiler;
	char *parent;
	char *directory;
	Strings *files;
};

// Of letters, digits and the signs that are harmless in a file's name.
static char *file_name_for(const char *text)
{
	char *name = g_strcanon(g_strdup(text), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.+:", '_');
	if (name[0] == '.')
		name[0] = '_';
	return name;
}

static char *claim_directory(const char *parent, GError **error)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *stamp = g_date_time_format(now, "%Y%m%d-%H%M%S");
	for (guint taken = 0; directory_create(parent, error); taken++) {
		g_autofree char *path = taken ? g_strdup_printf("%s/%s-%02u", parent, stamp, taken)
					      : g_build_filename(parent, stamp, NULL);
		if (mkdir(path, 0777) == 0)
			return g_steal_pointer(&path);
		if (errno != EEXIST && !fail_errno(error, REHONE_ERROR_FAILED, "cannot create %s", path))
			break;
	}
	return NULL;
}

Recorder *recorder_new(Target *target, const char *simpleperf, const char *parent, GError **error)
{
	g_autoptr(Recorder) recorder = g_new(Recorder, 1);
	*recorder = (Recorder){ .target = target,
				.profiler = profiler_find(target, simpleperf, error),
				.parent = g_strdup(parent ? parent : RECORDINGS_DIRECTORY),
				.files = strings_new() };
	recorder->directory = recorder->profiler ? claim_directory(recorder->parent, error) : NULL;
	return recorder->directory ? g_steal_pointer(&recorder) : NULL;
}

void recorder_free(Recorder *recorder)
{
	if (recorder->directory && recorder->files->len == 0) {
		tree_remove(recorder->directory, NULL);
		rmdir(recorder->parent);
	}
	g_clear_pointer(&recorder->profiler, profiler_free);
	g_free(recorder->parent);
	g_free(recorder->directory);
	g_ptr_array_unref(recorder->files);
	g_free(recorder);
}

const char *recorder_directory(const Recorder *recorder)
{
	return recorder->directory;
}

static Strings *choose_events(const Recorder *recorder, const RecorderOptions *options, GError **error)
{
	g_autoptr(Strings) events = strings_new();
	for (char **event = options->events; event && *event; event++)
		strings_add_once(events, *event);
	if (events->len > 0)
		return g_steal_pointer(&events);
	g_autoptr(Strings) hardware = profiler_hardware_events(recorder->profiler, error);
	if (!hardware)
		return NULL;
	FOR_EACH_STRING(event, hardware)
		if (options->all_events || g_str_equal(event, "cpu-cycles"))
			strings_add(events, event);
	if (events->len == 0) {
		progress_say("rehone: there are no hardware events here, so cpu-clock is recorded");
		strings_add(events, "cpu-clock");
	}
	return g_steal_pointer(&events);
}

static bool record_event(Recorder *recorder, const RecorderOptions *options, const char *parent, const char *event,
			 int *exit_status, GError **error)
{
	g_autofree char *event_name = file_name_for(event);
	g_autofree char *path = g_strdup_printf("%s/%s." RECORDING_SUFFIX, parent, event_name);
	if (!directory_create(parent, error) ||
	    !profiler_record(recorder->profiler, options, event, path, exit_status, error))
		return false;
	g_autoptr(PerfFile) file = perf_file_open(path, NULL);
	if (!file || file->data_end <= file->data_start) {
		tree_remove(path, NULL);
		return fail(error, REHONE_ERROR_FAILED,
			    "%s could not record %s; its own words are above. Without root, it needs the sysctl "
			    "kernel.perf_event_paranoid at 2 or less",
			    profiler_name(recorder->profiler), event);
	}
	strings_add(recorder->files, path);
	g_autofree char *cache = g_build_filename(recorder->directory, BINARY_CACHE, NULL);
	g_autoptr(Recording) recording = binary_cache_fill(path, recorder->target, cache, error);
	if (!recording)
		return false;
	// Standard output is the command's.
	g_autoptr(Report) summary = report_new();
	if (recording->events->len > 0)
		summary_write(recording, summary, summary->json);
	else
		report_line(summary, "%s has no samples. The command ended too soon, or %s never occurred.", path,
			    event);
	g_autofree char *lines = report_render_text(summary);
	progress_say("rehone: %s", g_strchomp(lines));
	return true;
}

char *recorder_add(Recorder *recorder, const RecorderOptions *options, int *exit_status, GError **error)
{
	g_autoptr(Strings) events = choose_events(recorder, options, error);
	g_autofree char *name = file_name_for(options->name ? options->name : path_name(options->command[0]));
	g_autofree char *directory = g_build_filename(recorder->directory, name, NULL);
	*exit_status = 0;
	if (!events)
		return NULL;
	guint done = 0;
	while (*exit_status == 0 && done < events->len)
		if (!record_event(recorder, options, directory, events->pdata[done++], exit_status, error))
			return NULL;
	if (done < events->len)
		progress_warn("the command ended with status %d, so %u event%s not recorded", *exit_status,
			      events->len - done, events->len - done == 1 ? " is" : "s are");
	return g_steal_pointer(&directory);
}

bool recorder_run(const RecorderOptions *options, Report *report, int *exit_status, GError **error)
{
	g_autoptr(Target) target = target_open_only(&options->target, error);
	g_autoptr(Recorder) recorder =
		target ? recorder_new(target, options->simpleperf, options->directory, error) : NULL;
	g_autofree char *recorded = recorder ? recorder_add(recorder, options, exit_status, error) : NULL;
	if (!recorder || recorder->files->len == 0)
		return false;
	json_object_update_new(report->json,
			       json_pack("{s:o, s:o, s:i}", "directory", json_text(recorder->directory), "files",
					 json_from_strings(recorder->files), "exit_status", *exit_status));
	g_autofree char *quoted = shell_quote(recorder->directory);
	if (recorded)
		progress_say("rehone: see `rehone profile report %s`", quoted);
	return recorded;
}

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

typedef struct {
	const RecorderOptions *options;
	Target *target;
	Profiler *profiler;
	char *directory;
	Strings *files;
} Session;

// Of letters, digits and the signs that are harmless in a file's name.
static char *file_name_for(const char *text)
{
	char *name = g_strcanon(g_strdup(text), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.+:", '_');
	name[0] = name[0] == '.' ? '_' : name[0];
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

static Strings *choose_events(const Session *session, GError **error)
{
	const RecorderOptions *options = session->options;
	g_autoptr(Strings) events = strings_new();
	for (char **event = options->events; event && *event; event++)
		strings_add_once(events, *event);
	if (events->len > 0)
		return g_steal_pointer(&events);
	g_autoptr(Strings) hardware = profiler_hardware_events(session->profiler, error);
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

static bool record_event(Session *session, const char *event, int *exit_status, GError **error)
{
	const RecorderOptions *options = session->options;
	g_autofree char *name = file_name_for(options->name ? options->name : path_name(options->command[0]));
	g_autofree char *event_name = file_name_for(event);
	g_autofree char *path = g_strdup_printf("%s/%s/%s." RECORDING_SUFFIX, session->directory, name, event_name);
	g_autofree char *parent = g_path_get_dirname(path);
	if (!directory_create(parent, error) ||
	    !profiler_record(session->profiler, options, event, path, exit_status, error))
		return false;
	g_autoptr(PerfFile) file = perf_file_open(path, NULL);
	if (!file || file->data_end <= file->data_start) {
		tree_remove(path, NULL);
		return fail(error, REHONE_ERROR_FAILED,
			    "%s could not record %s; its own words are above. Without root, it needs the sysctl "
			    "kernel.perf_event_paranoid at 2 or less",
			    profiler_name(session->profiler), event);
	}
	strings_add(session->files, path);
	g_autofree char *cache = g_build_filename(session->directory, BINARY_CACHE, NULL);
	g_autoptr(Recording) recording = binary_cache_fill(path, session->target, cache, error);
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

static bool record_events(Session *session, Report *report, int *exit_status, GError **error)
{
	g_autoptr(Strings) events = choose_events(session, error);
	const char *parent = session->options->directory ? session->options->directory : RECORDINGS_DIRECTORY;
	g_autofree char *directory = events ? claim_directory(parent, error) : NULL;
	g_autoptr(Strings) files = strings_new();
	session->directory = directory;
	session->files = files;
	bool recorded = directory != NULL;
	for (guint i = 0; recorded && *exit_status == 0 && i < events->len; i++)
		recorded = record_event(session, events->pdata[i], exit_status, error);
	if (directory && files->len == 0) {
		tree_remove(directory, NULL);
		rmdir(parent);
		return false;
	}
	json_object_update_new(report->json, json_pack("{s:o, s:o, s:i}", "directory", json_text(directory), "files",
						       json_from_strings(files), "exit_status", *exit_status));
	g_autofree char *quoted = recorded ? shell_quote(directory) : NULL;
	if (recorded && files->len < events->len)
		progress_warn("the command ended with status %d, so %u event%s not recorded", *exit_status,
			      events->len - files->len, events->len - files->len == 1 ? " is" : "s are");
	if (recorded)
		progress_say("rehone: see `rehone profile report %s`", quoted);
	return recorded;
}

bool recorder_run(const RecorderOptions *options, Report *report, int *exit_status, GError **error)
{
	g_autoptr(Target) target = target_open_only(&options->target, error);
	g_autoptr(Profiler) profiler = target ? profiler_find(target, options->simpleperf, error) : NULL;
	*exit_status = 0;
	return profiler && record_events(&(Session){ .options = options, .target = target, .profiler = profiler },
					 report, exit_status, error);
}

#include "profile/profiler.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "base/tree.h"

#define DEFAULT_CALL_GRAPH "dwarf,16384"

enum {
	// A copy of the stack makes a sample a hundred times as large.
	DWARF_FREQUENCY = 1000,
	PLAIN_FREQUENCY = 4000,
};

struct Profiler {
	Target *target;
	char *program;
	bool simpleperf;
};

Profiler *profiler_find(Target *target, const char *simpleperf, GError **error)
{
	g_autoptr(Profiler) profiler = g_new(Profiler, 1);
	*profiler = (Profiler){ target, simpleperf ? g_canonicalize_filename(simpleperf, NULL) : NULL, true };
	if (simpleperf && !g_file_test(simpleperf, G_FILE_TEST_IS_REGULAR)) {
		fail(error, REHONE_ERROR_INPUT, "--simpleperf: there is no file %s", simpleperf);
		return NULL;
	}
	if (!profiler->program)
		profiler->program = target_find_program(target, "simpleperf");
	if (!profiler->program)
		*profiler = (Profiler){ target, target_find_program(target, "perf"), false };
	if (!profiler->program)
		fail(error, REHONE_ERROR_FAILED,
		     "neither perf nor simpleperf is installed. On Debian, install linux-perf; for Android, name the "
		     "NDK's with --simpleperf");
	return profiler->program ? g_steal_pointer(&profiler) : NULL;
}

void profiler_free(Profiler *profiler)
{
	g_free(profiler->program);
	g_free(profiler);
}

const char *profiler_name(const Profiler *profiler)
{
	return profiler->simpleperf ? "simpleperf" : "perf";
}

Strings *profiler_hardware_events(Profiler *profiler, GError **error)
{
	static const char *const known[] = { "cpu-cycles",
					     "instructions",
					     "cache-references",
					     "cache-misses",
					     "branch-instructions",
					     "branch-misses",
					     "bus-cycles",
					     "stalled-cycles-frontend",
					     "stalled-cycles-backend",
					     "ref-cycles" };
	g_autofree char *list = target_capture(profiler->target, STRV(profiler->program, "list", "hw"), error);
	if (!list)
		return NULL;
	g_auto(GStrv) words = g_strsplit_set(list, " \t\r\n", -1);
	Strings *events = strings_new();
	for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
		if (g_strv_contains((const char *const *)words, known[i]))
			strings_add(events, known[i]);
	return events;
}

bool profiler_record(Profiler *profiler, const RecorderOptions *options, const char *event, const char *path,
		     int *exit_status, GError **error)
{
	g_autofree char *program = target_find_program(profiler->target, options->command[0]);
	if (!program)
		return fail(error, REHONE_ERROR_INPUT, "%s: command not found", options->command[0]);
	const char *call_graph = options->call_graph && !g_str_equal(options->call_graph, "dwarf") ? options->call_graph
												   : DEFAULT_CALL_GRAPH;
	bool dwarf = g_str_has_prefix(call_graph, "dwarf");
	// For simpleperf, a rate holds for the events that follow it.
	g_autoptr(Strings) argv = strings_from(STRV(profiler->program, "record", profiler->simpleperf ? "-f" : "-F"));
	strings_addf(argv, "%d", options->frequency ? options->frequency : dwarf ? DWARF_FREQUENCY : PLAIN_FREQUENCY);
	strings_add_all(argv, STRV("-e", event, "-o", path));
	if (!g_str_equal(call_graph, "none"))
		strings_add_all(argv, STRV("--call-graph",
					   profiler->simpleperf && dwarf &&
							   !strchr(options->call_graph ? options->call_graph : "", ',')
						   ? "dwarf"
						   : call_graph));
	// Otherwise perf takes the build ids of the innermost frames only, and copies binaries into the user's home.
	if (!profiler->simpleperf)
		strings_add_all(argv, STRV("--buildid-all", "--no-buildid-cache", "--"));
	// simpleperf hides the command's status, and only its newer versions can be told not to.
	g_autofree char *status_path = g_strconcat(path, ".status", NULL);
	if (profiler->simpleperf || options->cpus)
		strings_add_all(argv,
				STRV(target_agent(profiler->target), AGENT_LAUNCH, options->cpus ? options->cpus : "",
				     profiler->simpleperf ? status_path : ""));
	strings_add_all(argv, options->command);
	int status;
	if (!process_run_in_front(strings_strv(argv), 0, &status, error))
		return false;
	g_autofree char *own = text_read(status_path, NULL);
	*exit_status = process_exit_status(own ? (int)g_ascii_strtoll(own, NULL, 10) : status);
	return tree_remove(status_path, error);
}

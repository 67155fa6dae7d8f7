// `rehone profile record`: drives perf or simpleperf, and keeps what is needed to read the result anywhere.
#pragma once

#include "report/report.h"
#include "target/options.h"

typedef struct {
	const char *const *command;
	TargetOptions target;
	char **pushed;
	char **events;
	gboolean all_events;
	char *call_graph; // dwarf[,BYTES], fp or none.
	int frequency; // 0 for the default.
	char *cpus;
	char *simpleperf;
	char *directory;
	char *name;
} RecorderOptions;

// Runs the command once for each event, up to the first run that fails, and sets @exit_status to that of the last.
bool recorder_run(const RecorderOptions *options, Report *report, int *exit_status, GError **error);

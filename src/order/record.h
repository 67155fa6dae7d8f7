// `rehone order trace`: from a run under the tracer to Traces.
#pragma once

#include "order/program.h"
#include "order/trace.h"
#include "report/report.h"
#include "target/app.h"

// What the last run of @tracing did with its binary number @index, which is @program.
Trace *record_trace(const Tracing *tracing, guint index, const Program *program);

// A text or a list that was not given is NULL.
typedef struct {
	const char *const *command;
	char **binaries; // The command's own program by default.
	char **symbol_files;
	char *output;
	gboolean no_data;
	char *phase_output;
	char *phase_function;
	int phase_signal; // 0 for none.
	TargetOptions target;
	char **pushed;
	// In place of a command:
	App app;
	char *apk;
	char *dumps; // The device's directory in which an instrumented app writes traces of its own.
} RecordOptions;

// Sets @wait_status to the command's. A trace is written however that ended, if it called any function.
bool record_run(const RecordOptions *options, Report *report, int *wait_status, GError **error);

// `rehone pgo merge`: from the inputs to the file that is written.
#pragma once

#include "pgo/merge.h"
#include "report/report.h"

// A text that was not given is NULL, and a number 0.
typedef struct {
	const GArray *inputs;
	char *path; // "-" is standard output.
	MergeOptions merge;
	gboolean text;
	gboolean sparse;
	char *compiler;
	int version;
	int trace_length; // Negative for no limit.
} OutputOptions;

// For standard output, sets @printed to the profile, for the caller to print.
bool output_merge(const OutputOptions *options, Report *report, GBytes **printed, GError **error);

// `rehone profile report`: the shares of symbols, binaries, threads or lines, with the events side by side.
#pragma once

#include "profile/labels.h"
#include "report/report.h"

typedef struct {
	LabelOptions labels;
	gboolean children;
	// Globs. The first two choose rows, and shares stay those of the whole.
	char **symbols;
	char **binaries;
	char **callers_of;
	char **callees_of;
	guint top; // The rows of a table; 0 for all.
	bool with_json;
} BreakdownOptions;

bool breakdown_needs_stacks(const BreakdownOptions *options);
bool breakdown_write(const Recording *recording, const BreakdownOptions *options, Report *report, GError **error);

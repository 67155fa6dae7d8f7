// `rehone compile-stats`: the time, memory and output size of dex2oat or any compiler.
#pragma once

#include "art/art.h"
#include "bench/panel_report.h"

// docs/suite.md explains each option. A text or a list that was not given is NULL, and a number 0.
typedef struct {
	const char *const *paths;
	char **commands;
	int iterations;
	double margin;
	gboolean by_symbol;
	ArtOptions art;
	TargetOptions target;
	char **pushed;
	char *cpus;
	PanelOutputs outputs;
} CompileStatsOptions;

bool compile_stats_run(const CompileStatsOptions *options, Report *report, GError **error);

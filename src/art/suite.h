// `rehone suite`: builds and runs Java benchmarks.
#pragma once

#include "art/art.h"
#include "art/java_build.h"
#include "bench/panel_report.h"

// docs/suite.md explains each option. A text or a list that was not given is NULL, and a number 0.
typedef struct {
	const char *directory;
	char **filters;
	char **excludes;
	gboolean list;
	gboolean no_run;
	gboolean no_calibration;
	int iterations;
	double run_seconds;
	double margin;
	double timeout_seconds;
	char **runtimes;
	JavaTools tools;
	ArtOptions art;
	TargetOptions target;
	char *cpus;
	char *cpuset;
	gboolean profile;
	char *single_event;
	char *simpleperf;
	PanelOutputs outputs;
} SuiteOptions;

bool suite_run(const SuiteOptions *options, Report *report, GError **error);

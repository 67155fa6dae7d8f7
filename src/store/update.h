// `rehone pgo update`: from a build's raw profiles to a commit for each benchmark.
#pragma once

#include "project/project.h"
#include "report/report.h"

// A text that was not given is NULL, and a number 0.
typedef struct {
	const char *build;
	const char *benchmark; // Or ALL.
	char *invocation;
	char *bug;
	char *suffix;
	char *compiler;
	int version;
	gboolean use_current_branch;
	gboolean do_not_merge;
	gboolean skip_cleanup;
	gboolean dry_run;
	gboolean force;
} UpdateOptions;

bool update_run(const Project *project, const UpdateOptions *options, Report *report, GError **error);

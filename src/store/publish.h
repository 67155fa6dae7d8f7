// `rehone publish`: commits profiles/, or pointers to its files in a bucket.
#pragma once

#include "project/project.h"
#include "report/report.h"

typedef struct {
	gboolean push;
	char *remote; // Either may be NULL.
	char *branch;
	gboolean force;
} PublishOptions;

// Finds what it can of the reasons for which publishing would fail, before hours are spent.
bool publish_check(const Project *project, const PublishOptions *options, GError **error);
bool publish_run(const Project *project, const PublishOptions *options, Report *report, GError **error);

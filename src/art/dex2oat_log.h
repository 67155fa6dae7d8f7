// The line with which dex2oat ends, in every form since Android 5.
#pragma once

#include "report/report.h"

// NaN where the line does not say.
typedef struct {
	double wall_seconds;
	double cpu_seconds;
	double threads;
	double arena_bytes;
	double java_bytes;
	double native_alloc_bytes;
	double native_free_bytes;
} Dex2oatRun;

// A Dex2oatRun for each such line in @log. It is logged after a failure too.
GArray *dex2oat_log_parse(const char *log);
// `rehone compile-stats --from-log`.
bool dex2oat_log_report(const char *path, Report *report, GError **error);

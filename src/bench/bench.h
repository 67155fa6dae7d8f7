// `rehone bench`: commands against each other, in shuffled rounds, until there is a verdict.
#pragma once

#include "bench/options.h"
#include "report/report.h"

// Fills in @report on success, after Ctrl-C, and when --fail-if-slower fails with REHONE_ERROR_CHECK.
bool bench_run(const BenchOptions *options, Report *report, GError **error);

// A contest's result as JSON and CSV. Both extend hyperfine's; docs/bench.md lists the keys.
#pragma once

#include "bench/contest.h"
#include "report/report.h"

#define RESULTS_FORMAT 1

void exports_fill(const Contest *contest, Report *report);
// One metric. With @whole, its values are integers.
json_t *exports_series(const Series *series, bool whole);

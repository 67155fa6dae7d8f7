#include "bench/metrics.h"

#include <linux/perf_event.h>
#include <math.h>

const Metric metrics[METRIC_COUNT] = {
	[METRIC_WALL] = { "wall_seconds", "wall", "time", "s", RUN_WALL_NS },
	[METRIC_USER] = { "user_seconds", "user", "user time", "s", RUN_USER_NS },
	[METRIC_SYSTEM] = { "system_seconds", "system", "system time", "s", RUN_SYSTEM_NS },
	[METRIC_CPU] = { "cpu_seconds", "cpu", "CPU time", "s", RUN_USER_NS },
	[METRIC_PEAK_RSS] = { "peak_rss_bytes", "rss", "peak RSS", "B", RUN_PEAK_RSS_BYTES },
	[METRIC_MAJOR_FAULTS] = { "major_faults", "major-faults", "major faults", "", RUN_MAJOR_FAULTS },
	[METRIC_MINOR_FAULTS] = { "minor_faults", "minor-faults", "minor faults", "", RUN_MINOR_FAULTS },
	[METRIC_READ_BYTES] = { "read_bytes", "read", "bytes read", "B", RUN_READ_BYTES },
	[METRIC_CONTEXT_SWITCHES] = { "context_switches", "switches", "context switches", "", RUN_CONTEXT_SWITCHES },
	[METRIC_CYCLES] = { "cycles", "cycles", "cycles", "", RUN_COUNTER },
	[METRIC_INSTRUCTIONS] = { "instructions", "instructions", "instructions", "", RUN_COUNTER + 1 },
	[METRIC_CACHE_MISSES] = { "cache_misses", "cache-misses", "cache misses", "", RUN_COUNTER + 2 },
	[METRIC_BRANCH_MISSES] = { "branch_misses", "branch-misses", "branch misses", "", RUN_COUNTER + 3 },
};

static bool same_words(const char *a, const char *b)
{
	g_autofree char *first = g_strdelimit(g_strdup(a), "-_", ' ');
	g_autofree char *second = g_strdelimit(g_strdup(b), "-_", ' ');
	return g_ascii_strcasecmp(first, second) == 0;
}

const Metric *metric_find(const char *name)
{
	for (const Metric *metric = metrics; metric < metrics + METRIC_COUNT; metric++)
		if (same_words(name, metric->key) || same_words(name, metric->option) || same_words(name, metric->name))
			return metric;
	return NULL;
}

double metric_value(const Metric *metric, const Run *run)
{
	guint64 count = run->fields[metric->field];
	if (count == COUNTER_ABSENT)
		return NAN;
	count += metric == &metrics[METRIC_CPU] ? run->fields[RUN_SYSTEM_NS] : 0;
	return metric->unit[0] == 's' ? (double)count / 1e9 : (double)count;
}

void metrics_request_counters(Job *job)
{
	static const int events[AGENT_MAX_COUNTERS] = { PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
							PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_BRANCH_MISSES };
	for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
		strings_addf(job->fields, JOB_COUNTER "=%d %d", PERF_TYPE_HARDWARE, events[i]);
}

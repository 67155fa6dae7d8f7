// What the agent measures of every run.
#pragma once

#include "target/target.h"

typedef enum {
	METRIC_WALL,
	METRIC_USER,
	METRIC_SYSTEM,
	METRIC_CPU,
	METRIC_PEAK_RSS,
	METRIC_MAJOR_FAULTS,
	METRIC_MINOR_FAULTS,
	METRIC_READ_BYTES,
	METRIC_CONTEXT_SWITCHES,
	METRIC_CYCLES,
	METRIC_INSTRUCTIONS,
	METRIC_CACHE_MISSES,
	METRIC_BRANCH_MISSES,
	METRIC_COUNT,
} MetricId;

typedef struct {
	const char *key; // In JSON.
	const char *option; // For --metric, which also takes the key and the name.
	const char *name;
	const char *unit;
	RunField field;
} Metric;

extern const Metric metrics[METRIC_COUNT];

// NULL if @name is none of ours.
const Metric *metric_find(const char *name);
// In the metric's unit. NaN for a counter that the kernel does not offer.
double metric_value(const Metric *metric, const Run *run);
void metrics_request_counters(Job *job);

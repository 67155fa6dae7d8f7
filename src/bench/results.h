// Saved benchmark results: ours, hyperfine's, Google Benchmark's, JMH's and art-testing's.
#pragma once

#include "base/json_scan.h"
#include "bench/series.h"

typedef struct {
	char *path;
	const char *wanted_metric; // NULL for the format's own choice.
	GPtrArray *benchmarks; // Series, with different names.
	GHashTable *by_name;
	bool of_commands; // The names are command lines.
} Results;

// Fails on a file in which no benchmark has a sample of the metric.
Results *results_load(const char *path, const char *metric, GError **error);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

Series *results_find(const Results *results, const char *name);

// For the readers of each format. A name that is taken gets " #2" and so on.
Series *results_add(Results *results, const char *name, const char *unit);

// Each consumes one value. @judged is the metric that a file of ours was judged by, or NULL.
void results_read_hyperfine(Results *results, JsonScan *scan, const char *judged);
void results_read_google(Results *results, JsonScan *scan);
void results_read_jmh(Results *results, JsonScan *scan);
void results_read_art(Results *results, JsonScan *scan, const char *name);
bool results_read_art_csv(Results *results, char *text, GError **error);

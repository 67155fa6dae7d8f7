// What has changed between two sets of results.
#pragma once

#include "bench/results.h"

typedef struct {
	const Series *before;
	const Series *after; // Converted to the unit of `before`.
	Estimate estimate;
	bool too_few; // No verdict could come of so few samples.
} Change;

// The geometric mean of the benchmarks whose names start with "NAME/".
typedef struct {
	char *name; // "" for all.
	guint count;
	double log_sum;
} Group;

typedef struct {
	GArray *changes; // Change, in the order of the older file.
	GPtrArray *groups; // Group, by name.
	bool groups_are_rates; // Higher is better for them. Otherwise, rates count by their inverse.
	Strings *only_before;
	Strings *only_after;
	Strings *not_comparable; // Each with the reason.
} Changes;

// The verdicts are corrected for the number of benchmarks, times @sets: the number of such comparisons being made.
Changes *changes_find(const Results *before, Results *after, double margin, guint sets);
void changes_free(Changes *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_free)

// Groups for every level of a/b/c names, from a value for each benchmark. One that is not positive is left out.
GPtrArray *groups_new(const GPtrArray *benchmarks, const double *values);
double group_mean(const Group *group);

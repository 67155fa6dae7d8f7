// `rehone compare`: saved results against each other.
#pragma once

#include "report/report.h"

typedef enum {
	SORT_AS_GIVEN,
	SORT_BY_NAME,
	SORT_BY_CHANGE, // The worst first.
} SortOrder;

// docs/compare.md explains each option. A text or a list that was not given is NULL.
typedef struct {
	char **paths; // The first is the baseline.
	char *metric;
	char **filters;
	char **excludes;
	SortOrder sort;
	gboolean significant_only;
	double margin;
	double fail_threshold; // Negative if none.
	bool wants_json;
	bool wants_csv;
	bool wants_markdown;
} CompareOptions;

// Fills in @report on success, and when --fail-if-slower fails.
bool compare_run(const CompareOptions *options, Report *report, GError **error);

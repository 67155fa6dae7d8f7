// The results of `rehone compare`, as tables, JSON and CSV. docs/compare.md lists the keys.
#pragma once

#include "bench/changes.h"
#include "bench/compare.h"

// Adds to what earlier calls have reported.
void compare_report_changes(const CompareOptions *options, const Results *before, const Results *after,
			    Changes *changes, Report *report);
void compare_report_summary(const CompareOptions *options, const Results *results, Report *report);

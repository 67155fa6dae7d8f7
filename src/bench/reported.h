// The metrics that a workload reports itself, in its output.
#pragma once

#include "base/error.h"

typedef struct {
	char *name;
	double value;
	char *unit;
	bool higher_is_better; // It has said so.
} Reading;

// The Readings in lines of the form "name: value unit", which may end in "(higher is better)". Where a name
// repeats, the last counts. With @pattern, there is instead one named @name, from its last match: the first group
// is the value, and a second one the unit.
GArray *reported_read(const char *output, const GRegex *pattern, const char *name);
// NULL if there is none of that name, in any letter case.
const Reading *reported_find(const GArray *readings, const char *name);

// The commands to compare: each given one, with each combination of the parameters.
#pragma once

#include "base/json.h"
#include "bench/options.h"

typedef struct {
	char *name;
	char *command;
	json_t *parameters;
	// NULL if there is none:
	char *setup;
	char *prepare;
	char *conclude;
	char *cleanup;
} Contender;

GPtrArray *contenders_new(const BenchOptions *options, GError **error);
// The values of a --parameter-scan. @step may be NULL for 1.
char **contenders_scan(const char *first, const char *last, const char *step, GError **error);
// The values of a --parameter-list, in which "\," is a comma.
char **contenders_split(const char *list);

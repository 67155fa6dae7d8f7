// `rehone order generate` and `rehone order patch`.
#pragma once

#include "order/machine.h"
#include "report/report.h"
#include "toolchain/linker.h"

typedef enum {
	STRATEGY_COST,
	STRATEGY_FIRST_TOUCH,
	STRATEGY_PHASED,
	STRATEGY_PHASED_FOR_MEMORY,
} Strategy;

// A text or a list that was not given is NULL.
typedef struct {
	char *binary;
	char *symbols;
	char *map;
	char **objects;
	const char *const *inputs;
	char *output;
	Strategy strategy;
	Linker linker; // LINKER_OTHER for the list that is stored.
	Machine machine;
} GenerateOptions;

bool order_generate(const GenerateOptions *options, Report *report, GError **error);
// Its one input is an order.
bool order_patch(const GenerateOptions *options, Report *report, GError **error);

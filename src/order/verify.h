// `rehone order verify`.
#pragma once

#include "order/machine.h"
#include "report/report.h"

// A text that was not given is NULL.
typedef struct {
	char *binary;
	char *symbols;
	const char *order;
	char *baseline; // The binary as it was without the order.
	char *trace; // The start to predict, if not that of the order's own traced names.
	char *html;
	double least_share;
	Machine machine;
} VerifyOptions;

// Fails with REHONE_ERROR_CHECK if less than the least share of the order is in place, by bytes or by count.
bool order_verify(const VerifyOptions *options, Report *report, GError **error);

// A picture of what a start touches in each section of a file.
#pragma once

#include "order/cost.h"
#include "report/report.h"

// One binary, and the cost of its start.
typedef struct {
	const char *label;
	const Binary *binary;
	const Cost *cost;
} PageMap;

void page_map_report(const PageMap *maps, size_t count, const Machine *machine, Report *report);
// A page that needs no other file.
char *page_map_html(const PageMap *maps, size_t count, const Machine *machine);

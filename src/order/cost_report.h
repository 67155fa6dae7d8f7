// Predicted costs, as a table and as JSON.
#pragma once

#include "order/cost.h"
#include "report/report.h"

Table *cost_report_table(Report *report, const Machine *machine);
void cost_report_row(Report *report, Table *table, const char *key, const char *label, const Cost *cost);

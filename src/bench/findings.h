// A contest's result, for people.
#pragma once

#include "bench/contest.h"
#include "report/report.h"

// Adds to the contest's notes, and writes the tables and those notes to @report.
void findings_report(Contest *contest, Report *report);
// The sum of an entry's judged values over that of the first entry's.
double findings_total_ratio(const Contest *contest, const Entry *entry);

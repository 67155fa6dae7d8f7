// The result of `rehone optimize`, for people and as JSON. docs/optimize.md lists the keys.
#pragma once

#include "optimize/proof.h"
#include "report/report.h"

// What is known whether or not the run has succeeded: the stages so far, the builds and the timings.
void outcome_report_progress(const Loop *loop, const Search *search, const Proof *proof, Report *report);
// The tables and the verdict. @stored says whether profiles/ was written.
void outcome_report_result(const Loop *loop, const Search *search, const Proof *proof, bool stored, Report *report);

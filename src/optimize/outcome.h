// What a run has found, for people.
#pragma once

#include "optimize/proof.h"
#include "report/report.h"

bool outcome_keeps(const StageResult *result, const Proof *proof);
// Why a stage was kept or dropped.
char *outcome_reason(const Loop *loop, const StageResult *result, const Proof *proof);
// One sentence, or two.
char *outcome_verdict(const Proof *proof);

void outcome_add_stages(const Loop *loop, const Search *search, const Proof *proof, Report *report);
void outcome_add_workloads(const Proof *proof, Report *report);
void outcome_add_size(const Loop *loop, const Proof *proof, Report *report);
void outcome_add_unreached(const Loop *loop, bool in_full, Report *report);
// All of those, and where the files are.
void outcome_write(const Loop *loop, const Search *search, const Proof *proof, bool stored, Report *report);

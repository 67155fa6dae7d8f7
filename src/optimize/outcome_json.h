// What a run has found, for programs. docs/optimize.md lists the keys.
#pragma once

#include "optimize/proof.h"

// What is known, after a failure too.
void outcome_json_progress(const Loop *loop, const Search *search, const Proof *proof, json_t *json);
void outcome_json_result(const Loop *loop, const Proof *proof, bool stored, json_t *json);

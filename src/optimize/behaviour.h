// What the baseline does, and whether a variant does the same.
#pragma once

#include "optimize/loop.h"

// Runs each workload twice on the baseline. Fails if one is broken, changes the user's tree or misses the binaries.
bool behaviour_learn(Loop *loop, GError **error);
// Fails with REHONE_ERROR_CHECK if the variant's exit status, output, loaded files or exported symbols differ.
bool behaviour_check(Loop *loop, const Variant *variant, GError **error);

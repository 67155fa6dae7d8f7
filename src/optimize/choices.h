// Screens the cheap choices together, and combines those that gain.
#pragma once

#include "optimize/attempt.h"

// @results has the StageResult of each choice that is to be tried.
bool choices_try(Position *position, const GPtrArray *results, GError **error);

// The step of the pgo stage depends on the other steps of its recipe.
#pragma once

#include "optimize/stage.h"

// Whether a profile that is made with `leaves_out` lacks the training workload at @index.
static inline bool pgo_leaves_out(guint index)
{
	return index % 2 == 1;
}

// A copy of @recipe, which has a pgo step, with the step that suits it. That may take a training.
Manifest *pgo_renew(Loop *loop, const Manifest *recipe, bool leaves_out, GError **error);
// Writes the sum of @inputs, an array of Input, as the file @name of @step. @sparing leaves out what never ran.
bool pgo_write_llvm_profile(const Loop *loop, const GArray *inputs, bool sparing, Step *step, const char *name,
			    GError **error);
// Whether the recipe leaves untrained code at full speed.
bool pgo_is_sparing(const Loop *loop, const Manifest *recipe);

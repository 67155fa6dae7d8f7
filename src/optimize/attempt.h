// One stage on top of one variant, for the parts of the search.
#pragma once

#include "optimize/search.h"

// The next stage builds on `tip`. That is `best`, or has steps on top of it that were no help alone but may be
// in company, as a profile often is with LTO.
typedef struct {
	Search *search;
	Loop *loop;
	Variant *best;
	Variant *tip;
} Position;

void position_take_the_lead(Position *position, Variant *variant);

// Builds and checks the stage's variant. Returns NULL with the result's `problem` set, and with @error only if the
// search cannot go on. @seconds_planned is time that earlier decisions have yet to spend.
Variant *attempt_stage(Position *position, StageResult *result, const Variant *base, double seconds_planned,
		       GError **error);
// Notes why a stage is dropped, and fails if that ends the search. Takes ownership of @cause.
bool attempt_drop(Position *position, StageResult *result, GError *cause, GError **error);
// @base with @steps, and the profile that suits them. It is built and checked. @effect may be NULL.
Variant *attempt_combination(Loop *loop, const Variant *base, const GPtrArray *steps, bool leaves_out, char **effect,
			     GError **error);

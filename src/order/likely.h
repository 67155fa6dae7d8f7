// Guesses what an input that was not traced will use. Each such function that lies among cold ones costs a whole
// read-ahead window, so these decide how well an order carries over.
#pragma once

#include "order/machine.h"
#include "order/visit.h"

// For each unit, the chance that another input uses it. @traced says which this one did.
float *likely_chances(const Survey *survey, const bool *traced);
// Appends the untraced units of one kind that are worth moving, the likeliest for their size first.
void likely_append(const Program *program, const float *chances, const bool *traced, UnitKind kind,
		   const Machine *machine, Units *sequence);

// From the pages of read-only data that were touched to the units that were read. A page does not say which of
// the units on it were, so the small ones all count, and a large one needs some other sign.
#pragma once

#include "order/references.h"
#include "target/tracing.h"

// Sorts @extents and drops the repeats.
void touched_settle(GArray *extents);
// @called has the functions that ran.
Units *touched_units(const Program *program, const References *references, const Units *called, const GArray *extents);

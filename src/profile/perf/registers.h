// From the registers and the stack that a sample holds to a frame that can be unwound.
#pragma once

#include "elf/unwind.h"
#include "profile/perf/sample.h"

// Returns false if the sample has none, or is of an architecture that we do not unwind.
bool perf_sample_frame(const PerfFile *file, const PerfSample *sample, Frame *frame);

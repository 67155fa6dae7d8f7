// The step from start-up to interaction. It is taken at an event, never by the clock, since tracing slows a program.
#pragma once

#include "agent/trace/tasks.h"

// Dies if the plan's pattern is not valid.
void phase_set_up(const Plan *plan);
// The first time, sets every breakpoint in every process again.
void phase_advance(const Thread *thread);
// At the start of a write or a writev.
void phase_note_write(const Thread *thread);
// For the plan's signal. Returns whether the program has a handler for it.
bool phase_note_signal(const Thread *thread, int signal);

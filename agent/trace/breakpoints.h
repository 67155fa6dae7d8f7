// One-shot breakpoints. No record is kept of which are still armed: a trap at a site is ours, in whatever thread
// or forked copy, and restoring its bytes twice does no harm.
#pragma once

#include "agent/trace/tasks.h"

// Arms the images mapped within [@start, @end), which has just been mapped afresh.
void breakpoints_arm(const Plan *plan, const Thread *thread, uint64_t start, uint64_t end);
// If the SIGTRAP that stopped @thread is from one of ours, records and removes it and rewinds the thread.
bool breakpoints_take_hit(const Thread *thread);

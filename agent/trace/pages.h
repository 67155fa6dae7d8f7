// Which pages of read-only data a process touches. The page tables tell, but for fault-around, which maps the
// neighbours too. That stops at the edge of a mapping, so each page is made a mapping of its own. Unlike protecting
// pages, this raises no signal and fails no system call.
#pragma once

#include "agent/trace/tasks.h"

// Starts on the images that are not yet watched. The thread must be at a breakpoint, so that they are fully mapped.
// Returns false if it has ended meanwhile.
bool pages_watch(const Thread *thread);
// Reports the pages touched so far, for the images whose code overlaps [@start, @end).
void pages_report(const Thread *thread, uint64_t start, uint64_t end);

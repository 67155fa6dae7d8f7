// One-shot breakpoints. No record is kept of which are still armed: a trap at a site is ours, in whatever thread
// or forked copy, and restoring its bytes twice does no harm.
#pragma once

#include "agent/trace/tasks.h"

// Arms the images mapped within [@start, @end), which has just been mapped afresh.
void breakpoints_arm(const Plan *plan, const Thread *thread, uint64_t start, uint64_t end);
void breakpoints_arm_again(const Process *process);
// For when [@start, @end) is unmapped.
void breakpoints_forget(Process *process, uint64_t start, uint64_t end);

typedef struct {
	const Image *image;
	size_t site;
	Registers registers; // As they were before the breakpoint.
} Hit;

// Whether the SIGTRAP that stopped @thread is from one of ours.
bool breakpoints_find_hit(const Thread *thread, Hit *hit);
// Whether the SIGILL that stopped @thread is from one of ours. Arm's is an undefined instruction, which the kernel
// reads again to recognise, and by then another thread's hit may have removed it.
bool breakpoints_was_late(Thread *thread);
// Records the hit, removes the breakpoint and rewinds the thread.
void breakpoints_remove(const Thread *thread, const Hit *hit);

// Has a stopped thread make system calls for us, and puts it back as it was.
#pragma once

#include "agent/trace/tasks.h"

typedef struct {
	const Thread *thread;
	Registers saved;
	uint64_t saved_mask;
	bool alive;
} Injection;

// Returns false if the process has no instruction to make a call with.
bool injection_begin(Injection *injection, const Thread *thread);
void injection_call(Injection *injection, long number, const uint64_t arguments[4]);
// Returns false if the thread has ended meanwhile. Its end is then still to be waited for.
bool injection_end(const Injection *injection);

// A stop costs several times less when it wakes no other core. So one traced process at a time is kept on the tracer's
// core, for as long as it cannot tell: until it starts a thread or a process, or asks about its cores.
#pragma once

#include "agent/trace/tasks.h"

// Does nothing if the process has been released, or another shares the core.
void core_share(const Process *process);
// Gives the process its own cores back, if it shares ours, and keeps it from sharing until its next exec.
void core_release(Process *process);

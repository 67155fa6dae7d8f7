// Starts the traced command.
#pragma once

#include "agent/trace/plan.h"

#include <sys/ptrace.h>
#include <sys/types.h>

#define TRACE_OPTIONS                                                                                                  \
	(long)(PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |                   \
	       PTRACE_O_TRACEEXIT | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL)

// The command and all its descendants stop at exec, fork, exit and the few system calls that the tracer follows,
// and die with the tracer. Dies if tracing is not permitted.
pid_t launch_traced(const Plan *plan, char **argv);

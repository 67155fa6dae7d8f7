// Starts the traced command.
#pragma once

#include "agent/trace/plan.h"

#include <sys/types.h>

// The command and all its descendants stop at exec, fork, exit and the few system calls that the tracer follows,
// and die with the tracer. Dies if tracing is not permitted.
pid_t launch_traced(const Plan *plan, char **argv);

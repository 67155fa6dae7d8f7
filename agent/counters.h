// The kernel's performance counters, for each run and all the processes that it starts.
#pragma once

#include "agent/job.h"
#include "agent/reply.h"

// The first time, says why any of the job's counters cannot be had.
void counters_start(const Job *job);
void counters_stop(const Job *job, Run *run);

// One run of a job, from its preparation to its reply.
#pragma once

#include "agent/job.h"

// Returns whether it succeeded.
bool run_job(const Job *job);

// Starts one job's command and times it.
#pragma once

#include "agent/job.h"
#include "agent/reply.h"

void child_set_up(void);
// Fills in the status and the measurements, and leaves no process. Replies with an error if it cannot start the
// command. If the host hangs up or a signal comes meanwhile, it stops the command and exits.
bool child_run(const Job *job, Run *run);

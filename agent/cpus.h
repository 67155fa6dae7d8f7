// Where commands run. The runs of one batch all start on one core, its home: cores differ in speed from moment to
// moment, most of all in a virtual machine, and runs that are compared should meet the same one. A command is not
// bound to the home, and may use every core that it was given.
#pragma once

#include "agent/job.h"

// Confines this and all later commands as the job says. Replies with an error if it cannot.
bool cpus_apply(const Job *job);
// Confines this process, or dies.
void cpus_confine(const char *cpus);
// At the start of a batch.
void cpus_choose_home(void);
// Binds the agent to the home, so that its child starts there.
void cpus_go_home(void);
// Safe after vfork.
void cpus_release_child(void);
// For when the agent has work to do beside the command.
void cpus_release_agent(void);

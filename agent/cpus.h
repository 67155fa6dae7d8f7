// Starts the runs of one batch on one core. Cores differ in speed from moment to moment, most of all in a virtual
// machine, and runs that are compared should meet the same one. The program itself may still use them all.
#pragma once

// At the start of a batch: the core that the agent is on becomes the home.
void cpus_choose_home(void);
// Binds the caller to the home.
void cpus_go_home(void);
// Lets the caller run anywhere again. Safe after vfork.
void cpus_release(void);

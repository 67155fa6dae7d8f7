// Catches an app's process, which is forked by Android and not started by us.
#pragma once

#include <sys/types.h>

// Waits for a process called @name, and takes all its threads. They stop at every system call, since no filter can be
// put into them. Returns 0 once nobody reads our standard output any more.
pid_t attach_to(const char *name);

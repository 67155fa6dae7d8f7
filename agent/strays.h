// The processes that a run leaves behind. The agent adopts them all, however they detach.
#pragma once

#include <sys/types.h>

void strays_adopt(void);
// Kills and reaps the process group @group and every other descendant.
void strays_kill(pid_t group);

#include "agent/strays.h"

#include "plain/plain.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void strays_adopt(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

// Returns whether there were any. Their own children then become ours.
static bool kill_children(void)
{
	char *path = format("/proc/self/task/%d/children", getpid());
	char *children = read_file(path, NULL);
	bool found = false;
	char *rest = children;
	for (pid_t child; rest && (child = (pid_t)strtol(rest, &rest, 10)) > 0;) {
		// One that runs as another user cannot be killed, and must not be waited for.
		if (kill(child, SIGKILL) == 0) {
			waitpid(child, NULL, __WALL);
			found = true;
		}
	}
	free(children);
	free(path);
	return found;
}

void strays_kill(pid_t group)
{
	if (waitpid(-1, NULL, WNOHANG) < 0)
		return;
	kill(-group, SIGKILL);
	while (kill_children())
		continue;
}

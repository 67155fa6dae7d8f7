#include "agent/launch.h"

#include "agent/cpus.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become(char **argv)
{
	execvp(argv[0], argv);
	die("cannot run %s", argv[0]);
}

void launch(const char *cpus, const char *status_path, char **argv)
{
	if (*cpus)
		cpus_confine(cpus);
	if (!*status_path)
		become(argv);
	pid_t child = fork();
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		become(argv);
	}
	signal(SIGINT, SIG_IGN);
	int status;
	FILE *file = child > 0 && waitpid(child, &status, 0) == child ? fopen(status_path, "we") : NULL;
	if (!file || fprintf(file, "%d\n", status) < 0 || fclose(file) != 0)
		die("cannot write %s", status_path);
	exit(0);
}

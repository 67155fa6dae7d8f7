#include "agent/trace/attach.h"

#include "agent/trace/launch.h"
#include "agent/trace/tasks.h"
#include "plain/plain.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <unistd.h>

// The next number in a directory of /proc, or 0.
static pid_t next_task(DIR *directory)
{
	for (const struct dirent *entry; directory && (entry = readdir(directory));)
		if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
			return (pid_t)strtol(entry->d_name, NULL, 10);
	return 0;
}

static pid_t find_process(const char *name)
{
	DIR *processes = opendir("/proc");
	pid_t pid;
	for (bool found = false; !found && (pid = next_task(processes));) {
		char *arguments = task_read_file(pid, "cmdline", NULL);
		found = arguments && equals(arguments, name);
		free(arguments);
	}
	if (processes)
		closedir(processes);
	return pid;
}

static bool seize(pid_t tid)
{
	return ptrace(PTRACE_SEIZE, tid, 0, TRACE_OPTIONS) == 0 && ptrace(PTRACE_INTERRUPT, tid, 0, 0) == 0;
}

// A thread that is not ours yet may start another, so this goes on until it finds none.
static void seize_threads(pid_t pid)
{
	char *path = format("/proc/%d/task", pid);
	for (bool any = true; any;) {
		DIR *threads = opendir(path);
		any = false;
		for (pid_t tid; (tid = next_task(threads));)
			any |= seize(tid);
		if (threads)
			closedir(threads);
	}
	free(path);
}

pid_t attach_to(const char *name)
{
	while (poll(&(struct pollfd){ .fd = STDOUT_FILENO }, 1, 1) <= 0) {
		pid_t pid = find_process(name);
		if (pid && seize(pid)) {
			seize_threads(pid);
			return pid;
		}
		if (pid && errno != ESRCH)
			die("cannot trace %s. It must be debuggable, or adb must run as root", name);
	}
	return 0;
}

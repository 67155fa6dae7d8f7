#include "agent/trace/core.h"

#include <sched.h>

static pid_t sharer;
static cpu_set_t its_cores;
static cpu_set_t our_cores;

void core_share(const Process *process)
{
	int core = sharer || process->needs_its_cores ? -1 : sched_getcpu();
	if (core < 0 || sched_getaffinity(process->pid, sizeof its_cores, &its_cores) != 0 ||
	    sched_getaffinity(0, sizeof our_cores, &our_cores) != 0 || !CPU_ISSET((size_t)core, &its_cores))
		return;
	cpu_set_t one;
	CPU_ZERO(&one);
	CPU_SET((size_t)core, &one);
	sched_setaffinity(0, sizeof one, &one);
	sched_setaffinity(process->pid, sizeof one, &one);
	sharer = process->pid;
}

void core_release(Process *process)
{
	process->needs_its_cores = true;
	if (sharer != process->pid)
		return;
	sched_setaffinity(sharer, sizeof its_cores, &its_cores);
	sched_setaffinity(0, sizeof our_cores, &our_cores);
	sharer = 0;
}

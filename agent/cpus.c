#include "agent/cpus.h"

#include <sched.h>
#include <stdbool.h>

static cpu_set_t allowed;
static cpu_set_t home;
static bool has_home;

void cpus_choose_home(void)
{
	int current = sched_getcpu();
	has_home = current >= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0;
	CPU_ZERO(&home);
	if (has_home)
		CPU_SET((size_t)current, &home);
}

void cpus_go_home(void)
{
	if (has_home)
		sched_setaffinity(0, sizeof home, &home);
}

void cpus_release(void)
{
	if (has_home)
		sched_setaffinity(0, sizeof allowed, &allowed);
}

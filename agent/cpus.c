#include "agent/cpus.h"

#include "agent/reply.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static cpu_set_t for_agent;
static cpu_set_t for_commands;
static cpu_set_t home;
static bool confined;
static bool at_home;

void cpus_choose_home(void)
{
	cpus_release_agent();
	sched_getaffinity(0, sizeof for_agent, &for_agent);
	if (!confined)
		for_commands = for_agent;
	size_t cpu = (size_t)sched_getcpu() % CPU_SETSIZE;
	for (size_t tried = 0; tried < CPU_SETSIZE && !CPU_ISSET(cpu, &for_commands); tried++)
		cpu = (cpu + 1) % CPU_SETSIZE;
	CPU_ZERO(&home);
	CPU_SET(cpu, &home);
}

void cpus_go_home(void)
{
	if (!at_home)
		sched_setaffinity(0, sizeof home, &home);
	at_home = true;
}

void cpus_release_child(void)
{
	sched_setaffinity(0, sizeof for_commands, &for_commands);
}

void cpus_release_agent(void)
{
	if (at_home)
		sched_setaffinity(0, sizeof for_agent, &for_agent);
	at_home = false;
}

// Its capacity or, where the kernel gives none, its top frequency. 0 if neither is known.
static unsigned long strength_of(size_t cpu)
{
	static const char *const files[] = { "cpu_capacity", "cpufreq/cpuinfo_max_freq" };
	unsigned long strength = 0;
	for (size_t i = 0; i < COUNT_OF(files) && !strength; i++) {
		char *path = format("/sys/devices/system/cpu/cpu%zu/%s", cpu, files[i]);
		char *text = read_file(path, NULL);
		strength = text ? strtoul(text, NULL, 10) : 0;
		free(text);
		free(path);
	}
	return strength;
}

static void select_class(bool big, cpu_set_t *selected)
{
	unsigned long best = 0;
	for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &for_agent))
			continue;
		unsigned long strength = strength_of(cpu);
		if (CPU_COUNT(selected) == 0 || (big ? strength > best : strength < best)) {
			CPU_ZERO(selected);
			best = strength;
		}
		if (strength == best)
			CPU_SET(cpu, selected);
	}
	if (CPU_EQUAL(selected, &for_agent))
		reply_once(REPLY_NOTICE, "The cores are all alike, so --cpu leaves the commands all of them.");
}

// The host has checked the form.
static bool select_list(const char *list, cpu_set_t *selected)
{
	for (char *end; *list; list = end + (*end == ',')) {
		unsigned long first = strtoul(list, &end, 10);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
		errno = 0;
		if (end == list || last < first)
			return reply_error("'%s' is not a list of cores", list);
		for (unsigned long cpu = first; cpu <= last; cpu++) {
			if (cpu >= CPU_SETSIZE || !CPU_ISSET(cpu, &for_agent))
				return reply_error("core %lu is absent, offline or outside our cpuset", cpu);
			CPU_SET(cpu, selected);
		}
	}
	return true;
}

static bool join_cpuset(const char *name)
{
	static const char *const places[] = { "/dev/cpuset", "/sys/fs/cgroup/cpuset", "/sys/fs/cgroup" };
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		char *path = format("%s/%s/cgroup.procs", places[i], name);
		int fd = open(path, O_WRONLY | O_CLOEXEC);
		free(path);
		if (fd < 0 && errno == ENOENT)
			continue;
		bool joined = (fd >= 0 && write(fd, "0", 1) == 1) ||
			      reply_error("cannot join the cpuset %s/%s", places[i], name);
		if (fd >= 0)
			close(fd);
		return joined;
	}
	errno = 0;
	return reply_error("there is no cpuset %s in /dev/cpuset or /sys/fs/cgroup", name);
}

bool cpus_apply(const Job *job)
{
	if (confined || (!job->cpus && !job->cpuset))
		return true;
	cpus_release_agent();
	if (job->cpuset && !join_cpuset(job->cpuset))
		return false;
	cpus_choose_home();
	cpu_set_t selected = { 0 };
	if (!job->cpus)
		selected = for_agent;
	else if (equals(job->cpus, "big") || equals(job->cpus, "little"))
		select_class(equals(job->cpus, "big"), &selected);
	else if (!select_list(job->cpus, &selected))
		return false;
	for_commands = selected;
	confined = true;
	cpus_choose_home();
	return true;
}

void cpus_confine(const char *cpus)
{
	reply_silence();
	if (!cpus_apply(&(Job){ .cpus = cpus }))
		die("cannot run on the cores %s", cpus);
	cpus_release_child();
}

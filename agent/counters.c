#include "agent/counters.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
} Reading;

// They are opened on the agent, which never enables them. Each child inherits a copy that starts at its exec, and
// whose count is added to ours at its exit.
static int descriptors[AGENT_MAX_COUNTERS];
static size_t opened;
static Reading at_start[AGENT_MAX_COUNTERS];

static const char *why_not(int error)
{
	if (error == EACCES || error == EPERM)
		return "No hardware counters: they are not permitted. Set kernel.perf_event_paranoid to 2 or less.";
	if (error == ENOSYS)
		return "No hardware counters: the kernel was built without perf events.";
	return "Hardware counters are missing: this processor or virtual machine does not offer them.";
}

static int open_counter(const char *description)
{
	char *config;
	struct perf_event_attr event = {
		.type = (uint32_t)strtoul(description, &config, 10),
		.size = sizeof event,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = 1,
		.inherit = 1,
		.enable_on_exec = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	event.config = strtoull(config, NULL, 10);
	int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		reply_once(REPLY_NOTICE, why_not(errno));
	return fd;
}

static Reading read_counter(size_t index)
{
	Reading reading;
	bool got = descriptors[index] >= 0 && read(descriptors[index], &reading, sizeof reading) == sizeof reading;
	return got ? reading : (Reading){ 0 };
}

void counters_start(const Job *job)
{
	for (size_t i = 0; i < job->counters.count && i < AGENT_MAX_COUNTERS; i++) {
		if (i == opened)
			descriptors[opened++] = open_counter(job->counters.items[i]);
		at_start[i] = read_counter(i);
	}
}

void counters_stop(const Job *job, Run *run)
{
	for (size_t i = 0; i < AGENT_MAX_COUNTERS; i++) {
		Reading now = i < job->counters.count ? read_counter(i) : at_start[i];
		double running = (double)(now.running_ns - at_start[i].running_ns);
		double enabled = (double)(now.enabled_ns - at_start[i].enabled_ns);
		// With more events than registers, the kernel counts each for part of the time.
		run->fields[RUN_COUNTER + i] =
			running > 0 ? (uint64_t)((double)(now.count - at_start[i].count) * enabled / running)
				    : COUNTER_ABSENT;
	}
}

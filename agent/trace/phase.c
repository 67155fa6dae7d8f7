#include "agent/trace/phase.h"

#include "agent/trace/breakpoints.h"
#include "agent/trace/events.h"
#include "agent/trace/pages.h"
#include "agent/until.h"
#include "plain/plain.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static bool advanced;

void phase_set_up(const Plan *plan)
{
	if (plan->phase_output && !until_begin(plan->phase_output)) {
		errno = 0;
		die("'%s' is not an extended regular expression", plan->phase_output);
	}
}

void phase_advance(const Thread *thread)
{
	if (advanced)
		return;
	advanced = true;
	for (size_t i = 0; i < thread_count(); i++) {
		if (thread_at(i)->tid == thread_at(i)->process->pid) {
			pages_report(thread_at(i), 0, UINT64_MAX);
			breakpoints_arm_again(thread_at(i)->process);
		}
	}
	event_phase(thread->process);
}

static bool matches(const Process *process, uint64_t address, uint64_t size)
{
	char block[4096 + 1];
	for (uint64_t done = 0; done < size; done += sizeof block - 1) {
		size_t length = size - done < sizeof block - 1 ? (size_t)(size - done) : sizeof block - 1;
		if (!process_read(process, address + done, block, length))
			return false;
		blank_nuls(block, length);
		if (until_feed(block))
			return true;
	}
	return false;
}

void phase_note_write(const Thread *thread)
{
	int fd = (int)REGISTER_ARGUMENT0(thread->syscall);
	uint64_t address = REGISTER_ARGUMENT1(thread->syscall);
	uint64_t count = REGISTER_ARGUMENT2(thread->syscall);
	if (advanced || (fd != STDOUT_FILENO && fd != STDERR_FILENO))
		return;
	bool vector = REGISTER_SYSCALL(thread->syscall) == SYS_writev;
	bool found = !vector && matches(thread->process, address, count);
	struct iovec part;
	for (uint64_t i = 0; vector && !found && i < count; i++)
		found = process_read(thread->process, address + i * sizeof part, &part, sizeof part) &&
			matches(thread->process, (uintptr_t)part.iov_base, part.iov_len);
	if (found)
		phase_advance(thread);
}

bool phase_note_signal(const Thread *thread, int signal)
{
	phase_advance(thread);
	char *status = task_read_file(thread->tid, "status", NULL);
	const char *line = status ? strstr(status, "\nSigCgt:") : NULL;
	bool caught = line && strtoull(line + strlen("\nSigCgt:"), NULL, 16) >> (signal - 1) & 1;
	free(status);
	return caught;
}

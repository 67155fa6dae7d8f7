#include "agent/trace/tasks.h"

#include "plain/plain.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static Thread **threads;
static size_t count;

Thread *thread_find(pid_t tid)
{
	for (size_t i = count; i-- > 0;)
		if (threads[i]->tid == tid)
			return threads[i];
	return NULL;
}

size_t thread_count(void)
{
	return count;
}

Thread *thread_at(size_t index)
{
	return threads[index];
}

char *task_read_file(pid_t tid, const char *name, size_t *size)
{
	char *path = format("/proc/%d/%s", tid, name);
	char *contents = read_file(path, size);
	free(path);
	return contents;
}

static Thread *thread_named_in(const char *status, const char *label)
{
	const char *line = strstr(status, label);
	return line ? thread_find((pid_t)strtol(line + strlen(label), NULL, 10)) : NULL;
}

static Process *process_new(pid_t pid, const Process *parent)
{
	Process *process = allocate(sizeof *process);
	*process = (Process){ .pid = pid, .memory = -1 };
	process_open_memory(process);
	if (parent) {
		process->trap = parent->trap;
		process->syscall_address = parent->syscall_address;
		for (size_t i = 0; i < parent->mapping_count; i++)
			process_add_mapping(process, parent->mappings[i]);
	}
	return process;
}

Thread *thread_add(pid_t tid)
{
	char *status = task_read_file(tid, "status", NULL);
	Thread *thread = NULL;
	// One that we have seen to its end lingers as a zombie, but with no tracer.
	if (status && !strstr(status, "\nTracerPid:\t0\n")) {
		const Thread *leader = thread_named_in(status, "\nTgid:");
		const Thread *parent = thread_named_in(status, "\nPPid:");
		thread = allocate(sizeof *thread);
		thread->tid = tid;
		thread->process = leader ? leader->process : process_new(tid, parent ? parent->process : NULL);
		threads = grow(threads, count, sizeof(Thread *));
		threads[count++] = thread;
	}
	free(status);
	return thread;
}

void thread_remove(Thread *thread)
{
	for (size_t i = 0; i < count; i++)
		if (threads[i] == thread)
			threads[i] = threads[--count];
	if (thread->tid == thread->process->pid) {
		close(thread->process->memory);
		free(thread->process->mappings);
		free(thread->process);
	}
	free(thread);
}

bool thread_get_registers(const Thread *thread, Registers *registers)
{
	return ptrace(PTRACE_GETREGSET, thread->tid, NT_PRSTATUS, &(struct iovec){ registers, sizeof *registers }) == 0;
}

void thread_set_registers(const Thread *thread, const Registers *registers)
{
	ptrace(PTRACE_SETREGSET, thread->tid, NT_PRSTATUS, &(struct iovec){ (void *)registers, sizeof *registers });
}

uint64_t thread_get_mask(const Thread *thread)
{
	uint64_t mask = 0;
	ptrace(PTRACE_GETSIGMASK, thread->tid, sizeof mask, &mask);
	return mask;
}

void thread_set_mask(const Thread *thread, uint64_t mask)
{
	ptrace(PTRACE_SETSIGMASK, thread->tid, sizeof mask, &mask);
}

void process_open_memory(Process *process)
{
	if (process->memory >= 0)
		close(process->memory);
	char *path = format("/proc/%d/mem", process->pid);
	process->memory = open(path, O_RDWR | O_CLOEXEC);
	free(path);
}

bool process_read(const Process *process, uint64_t address, void *data, size_t size)
{
	return pread(process->memory, data, size, (off_t)address) == (ssize_t)size;
}

bool process_write(const Process *process, uint64_t address, const void *data, size_t size)
{
	return pwrite(process->memory, data, size, (off_t)address) == (ssize_t)size;
}

void process_update_cpu_time(Process *process)
{
	clockid_t clock;
	struct timespec used;
	if (clock_getcpuclockid(process->pid, &clock) == 0 && clock_gettime(clock, &used) == 0)
		process->cpu_ns = (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

Mapping *process_add_mapping(Process *process, Mapping mapping)
{
	process->mappings = grow(process->mappings, process->mapping_count, sizeof mapping);
	process->mappings[process->mapping_count] = mapping;
	return &process->mappings[process->mapping_count++];
}

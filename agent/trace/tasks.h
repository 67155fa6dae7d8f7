// The processes and threads under trace.
#pragma once

#include "agent/trace/arch.h"
#include "agent/trace/plan.h"

#include <sys/types.h>

// An executable mapping of an image.
typedef struct {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	const Image *image;
	enum {
		DATA_NOT_YET,
		DATA_WATCHED,
		DATA_UNWATCHED,
	} data;
} Mapping;

// The kernel's struct sigaction.
typedef struct __attribute__((packed)) {
	Word handler;
	Word flags;
	Word restorer;
	uint64_t mask;
} SignalAction;

// What a process has asked of SIGTRAP, which the kernel forgets when a breakpoint fires at the wrong moment.
typedef struct {
	SignalAction action;
	uint64_t blocking_signals; // Those whose handlers run with SIGTRAP blocked.
} TrapState;

typedef struct {
	pid_t pid;
	unsigned life;
	uint64_t life_start_ns; // Of CPU time, as is the next.
	uint64_t cpu_ns;
	int memory; // /proc/PID/mem
	Mapping *mappings;
	size_t mapping_count;
	TrapState trap;
	bool needs_its_cores; // It may have several threads, or has asked about them.
	uint64_t syscall_address; // Of an instruction that makes a system call, or 0 if none is known.
} Process;

typedef struct {
	pid_t tid;
	Process *process;
	bool trap_blocked;
	uint64_t late_address; // See breakpoints_was_late().
	enum {
		SYSCALL_NONE,
		SYSCALL_IGNORED,
		SYSCALL_FOLLOWED, // Its result is wanted.
	} in_syscall;
	Registers syscall; // As they were on entry to the system call in progress.
	SignalAction new_action; // What that call installs, if it is sigaction.
} Thread;

Thread *thread_find(pid_t tid);
// Adds a thread, and its process if that is new. A new process starts with its parent's mappings and signal state.
// Returns NULL if the thread is gone already.
Thread *thread_add(pid_t tid);
// A process goes with its first thread, which the kernel reports last.
void thread_remove(Thread *thread);
size_t thread_count(void);
Thread *thread_at(size_t index);
// The contents of /proc/TID/@name, or NULL. The caller frees them. @size may be NULL.
char *task_read_file(pid_t tid, const char *name, size_t *size);

bool thread_get_registers(const Thread *thread, Registers *registers);
void thread_set_registers(const Thread *thread, const Registers *registers);

uint64_t thread_get_mask(const Thread *thread);
void thread_set_mask(const Thread *thread, uint64_t mask);

// Needed after each exec.
void process_open_memory(Process *process);
bool process_read(const Process *process, uint64_t address, void *data, size_t size);
bool process_write(const Process *process, uint64_t address, const void *data, size_t size);
void process_update_cpu_time(Process *process);
// Returns the copy that the process keeps.
Mapping *process_add_mapping(Process *process, Mapping mapping);

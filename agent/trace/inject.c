#include "agent/trace/inject.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

// A static program may not have made a call that we saw, but has the instruction. Any place with its bytes will do.
static uint64_t find_syscall(const Process *process)
{
	for (size_t i = 0; i < process->mapping_count; i++) {
		const Mapping *mapping = &process->mappings[i];
		uint64_t in_file = (uint64_t)mapping->image->status.st_size - mapping->offset;
		uint64_t size = mapping->end - mapping->start < in_file ? mapping->end - mapping->start : in_file;
		const unsigned char *code = mapping->image->armed + mapping->offset;
		for (const unsigned char *found = code;
		     (found = memmem(found, (size_t)size - (size_t)(found - code), ARCH_SYSCALL, ARCH_SYSCALL_SIZE));
		     found++)
			if ((size_t)(found - code) % ARCH_SYSCALL_SIZE == 0)
				return mapping->start + (uint64_t)(found - code) + ARCH_THUMB_BIT;
	}
	return 0;
}

bool injection_begin(Injection *injection, const Thread *thread)
{
	Process *process = thread->process;
	if (!process->syscall_address)
		process->syscall_address = find_syscall(process);
	*injection = (Injection){ .thread = thread, .saved_mask = thread_get_mask(thread), .alive = true };
	if (!process->syscall_address || !thread_get_registers(thread, &injection->saved))
		return false;
	thread_set_mask(thread, UINT64_MAX);
	return true;
}

// Runs the thread to the end of one system call, past the stops at its start.
static bool finish_syscall(pid_t tid)
{
	for (int syscall_stops = 0; syscall_stops < 2;) {
		siginfo_t event;
		ptrace(PTRACE_SYSCALL, tid, 0, 0);
		while (waitid(P_PID, (id_t)tid, &event, WEXITED | WSTOPPED | WNOWAIT | __WALL) != 0)
			if (errno != EINTR)
				return false;
		if (event.si_code != CLD_TRAPPED || event.si_status >> 8 == PTRACE_EVENT_EXIT)
			return false;
		waitpid(tid, NULL, __WALL);
		syscall_stops += event.si_status == (SIGTRAP | 0x80);
	}
	return true;
}

void injection_call(Injection *injection, long number, const uint64_t arguments[4])
{
	if (!injection->alive)
		return;
	Registers call = injection->saved;
	arch_jump(&call, injection->thread->process->syscall_address);
	REGISTER_NEXT_SYSCALL(call) = (Word)number;
	REGISTER_ARGUMENT0(call) = (Word)arguments[0];
	REGISTER_ARGUMENT1(call) = (Word)arguments[1];
	REGISTER_ARGUMENT2(call) = (Word)arguments[2];
	REGISTER_ARGUMENT3(call) = (Word)arguments[3];
	thread_set_registers(injection->thread, &call);
	injection->alive = finish_syscall(injection->thread->tid);
}

bool injection_end(const Injection *injection)
{
	if (injection->alive) {
		thread_set_registers(injection->thread, &injection->saved);
		thread_set_mask(injection->thread, injection->saved_mask);
	}
	return injection->alive;
}

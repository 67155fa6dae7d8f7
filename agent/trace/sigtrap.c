#include "agent/trace/sigtrap.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum {
	HANDLER_DEFAULT = 0,
	HANDLER_IGNORE = 1,
};

static uint64_t signal_bit(uint64_t signal)
{
	return UINT64_C(1) << (signal - 1);
}

static uint64_t get_mask(const Thread *thread)
{
	uint64_t mask = 0;
	ptrace(PTRACE_GETSIGMASK, thread->tid, sizeof mask, &mask);
	return mask;
}

static void set_mask(const Thread *thread, uint64_t mask)
{
	ptrace(PTRACE_SETSIGMASK, thread->tid, sizeof mask, &mask);
}

void sigtrap_note_mask(Thread *thread)
{
	thread->trap_blocked = get_mask(thread) & signal_bit(SIGTRAP);
}

void sigtrap_note_exec(Thread *thread)
{
	bool ignored = thread->process->trap.action.handler == HANDLER_IGNORE;
	thread->process->trap = (TrapState){ .action.handler = ignored ? HANDLER_IGNORE : HANDLER_DEFAULT };
	sigtrap_note_mask(thread);
}

void sigtrap_enter_sigaction(Thread *thread)
{
	// The call may write the old action over the new one, so it is read now.
	process_read(thread->process, REGISTER_ARGUMENT1(thread->syscall), &thread->new_action, sizeof(SignalAction));
}

void sigtrap_leave_sigaction(Thread *thread)
{
	uint64_t signal = (uint32_t)REGISTER_ARGUMENT0(thread->syscall);
	if (!REGISTER_ARGUMENT1(thread->syscall))
		return;
	const SignalAction *action = &thread->new_action;
	TrapState *trap = &thread->process->trap;
	uint64_t blocked = action->mask | (action->flags & SA_NODEFER ? 0 : signal_bit(signal));
	trap->blocking_signals &= ~signal_bit(signal);
	if (action->handler > HANDLER_IGNORE && (blocked & signal_bit(SIGTRAP)))
		trap->blocking_signals |= signal_bit(signal);
	if (signal == SIGTRAP)
		trap->action = *action;
}

// Runs the thread to the end of one system call, past the stops at its start.
static bool finish_syscall(const Thread *thread)
{
	for (int syscall_stops = 0; syscall_stops < 2;) {
		siginfo_t event;
		ptrace(PTRACE_SYSCALL, thread->tid, 0, 0);
		if (waitid(P_PID, (id_t)thread->tid, &event, WEXITED | WSTOPPED | WNOWAIT | __WALL) != 0 ||
		    event.si_code != CLD_TRAPPED || event.si_status >> 8 == PTRACE_EVENT_EXIT)
			return false;
		waitpid(thread->tid, NULL, __WALL);
		syscall_stops += event.si_status == (SIGTRAP | 0x80);
	}
	return true;
}

// Has the thread call sigaction, with every signal blocked, and puts it back where it was.
static bool restore_action(const Thread *thread)
{
	const TrapState *trap = &thread->process->trap;
	Registers saved;
	if (!trap->syscall_address || !thread_get_registers(thread, &saved))
		return true;
	uint64_t scratch = (REGISTER_SP(saved) - ARCH_RED_ZONE - sizeof trap->action) & ~UINT64_C(15);
	process_write(thread->process, scratch, &trap->action, sizeof trap->action);

	Registers call = saved;
	REGISTER_PC(call) = trap->syscall_address;
	REGISTER_NEXT_SYSCALL(call) = SYS_rt_sigaction;
	REGISTER_ARGUMENT0(call) = SIGTRAP;
	REGISTER_ARGUMENT1(call) = scratch;
	REGISTER_ARGUMENT2(call) = 0;
	REGISTER_ARGUMENT3(call) = sizeof trap->action.mask;
	thread_set_registers(thread, &call);
	set_mask(thread, UINT64_MAX);
	if (!finish_syscall(thread))
		return false;
	thread_set_registers(thread, &saved);
	return true;
}

void sigtrap_note_delivery(Thread *thread, int signal)
{
	TrapState *trap = &thread->process->trap;
	if (trap->blocking_signals & signal_bit((uint64_t)signal))
		thread->trap_blocked = true;
	if (signal == SIGTRAP && (trap->action.flags & SA_RESETHAND))
		trap->action.handler = HANDLER_DEFAULT;
}

bool sigtrap_repair(Thread *thread)
{
	uint64_t handler = thread->process->trap.action.handler;
	if (!thread->trap_blocked && handler != HANDLER_IGNORE)
		return true;
	uint64_t mask = get_mask(thread) | (thread->trap_blocked ? signal_bit(SIGTRAP) : 0);
	if (handler != HANDLER_DEFAULT && !restore_action(thread))
		return false;
	set_mask(thread, mask);
	return true;
}

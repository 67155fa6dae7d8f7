#include "agent/trace/sigtrap.h"

#include "agent/trace/inject.h"

#include <sys/syscall.h>

enum {
	HANDLER_DEFAULT = 0,
	HANDLER_IGNORE = 1,
};

static uint64_t signal_bit(uint64_t signal)
{
	return UINT64_C(1) << (signal - 1);
}

void sigtrap_note_mask(Thread *thread)
{
	thread->trap_blocked = thread_get_mask(thread) & signal_bit(SIGTRAP);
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

static bool restore_action(const Thread *thread)
{
	const SignalAction *action = &thread->process->trap.action;
	Injection injection;
	if (!injection_begin(&injection, thread))
		return true;
	uint64_t scratch = (REGISTER_SP(injection.saved) - ARCH_RED_ZONE - sizeof *action) & ~UINT64_C(15);
	process_write(thread->process, scratch, action, sizeof *action);
	injection_call(&injection, SYS_rt_sigaction, (uint64_t[]){ SIGTRAP, scratch, 0, sizeof action->mask });
	return injection_end(&injection);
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
	if (thread->trap_blocked)
		thread_set_mask(thread, thread_get_mask(thread) | signal_bit(SIGTRAP));
	return handler == HANDLER_DEFAULT || restore_action(thread);
}

#include "agent/trace/tracer.h"

#include "agent/trace/breakpoints.h"
#include "agent/trace/events.h"
#include "agent/trace/launch.h"
#include "agent/trace/sigtrap.h"

#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	// How long processes may outlive the command. A daemon would do so for ever.
	LINGER_SECONDS = 2,
	SYSCALL_STOP = SIGTRAP | 0x80,
	MAX_ERRNO = 4095,
};

static volatile sig_atomic_t out_of_time;

static void resume(pid_t tid, int signal)
{
	ptrace(PTRACE_CONT, tid, 0, (long)signal);
}

// A new thread's first stop and its parent's event come in either order.
static Thread *find_or_adopt(pid_t tid)
{
	Thread *thread = thread_find(tid);
	if (!thread && (thread = thread_add(tid)) && thread->process->pid == tid)
		event_life(thread->process);
	return thread;
}

static pid_t tid_in_event(const Thread *thread)
{
	unsigned long tid = 0;
	ptrace(PTRACE_GETEVENTMSG, thread->tid, 0, &tid);
	return (pid_t)tid;
}

static void on_exec(const Plan *plan, Thread *thread)
{
	// The thread that called exec takes over the id of the first.
	Thread *caller = thread_find(tid_in_event(thread));
	if (caller && caller != thread)
		thread_remove(caller);

	Process *process = thread->process;
	process_update_cpu_time(process);
	event_exec(process);
	process->mapping_count = 0;
	event_life(process);
	process_open_memory(process);
	sigtrap_note_exec(thread);
	breakpoints_arm(plan, thread, 0, UINT64_MAX);
}

static void on_syscall_entry(Thread *thread)
{
	thread_get_registers(thread, &thread->syscall);
	if (REGISTER_SYSCALL(thread->syscall) == SYS_rt_sigaction)
		sigtrap_enter_sigaction(thread);
	thread->process->trap.syscall_address = REGISTER_PC(thread->syscall) - ARCH_SYSCALL_SIZE;
}

static void on_syscall_exit(const Plan *plan, Thread *thread)
{
	Registers registers;
	if (!thread_get_registers(thread, &registers))
		return;
	uint64_t result = REGISTER_RESULT(registers);
	bool failed = result >= (uint64_t)-MAX_ERRNO;
	switch (REGISTER_SYSCALL(thread->syscall)) {
	case SYS_mmap:
		if (!failed)
			breakpoints_arm(plan, thread, result, result + REGISTER_ARGUMENT1(thread->syscall));
		break;
	case SYS_rt_sigaction:
		if (!failed)
			sigtrap_leave_sigaction(thread);
		break;
	default:
		sigtrap_note_mask(thread);
	}
}

static void on_signal(const Plan *plan, Thread *thread, int signal)
{
	if (signal == SYSCALL_STOP) {
		on_syscall_exit(plan, thread);
		resume(thread->tid, 0);
	} else if (signal == SIGTRAP && breakpoints_take_hit(thread)) {
		if (!plan->guard_signals || sigtrap_repair(thread))
			resume(thread->tid, 0);
	} else {
		sigtrap_note_delivery(thread, signal);
		resume(thread->tid, signal);
	}
}

static void on_stop(const Plan *plan, Thread *thread, int status)
{
	enum __ptrace_request next = PTRACE_CONT;
	switch (status >> 16) {
	case 0:
		on_signal(plan, thread, WSTOPSIG(status));
		return;
	case PTRACE_EVENT_SECCOMP:
		on_syscall_entry(thread);
		next = PTRACE_SYSCALL;
		break;
	case PTRACE_EVENT_EXEC:
		on_exec(plan, thread);
		break;
	case PTRACE_EVENT_EXIT:
		process_update_cpu_time(thread->process);
		break;
	case PTRACE_EVENT_STOP:
		sigtrap_note_mask(thread);
		// Any other signal here is job control, and the thread must stay stopped.
		if (WSTOPSIG(status) != SIGTRAP)
			next = PTRACE_LISTEN;
		break;
	default:
		find_or_adopt(tid_in_event(thread));
	}
	ptrace(next, thread->tid, 0, 0);
}

static void on_end(pid_t tid, int status)
{
	Thread *thread = thread_find(tid);
	if (!thread)
		return;
	if (thread->process->pid == tid)
		event_exit(thread->process, status);
	thread_remove(thread);
}

static void on_alarm(int number __attribute__((unused)))
{
	out_of_time = true;
}

static void start_lingering(void)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	// It repeats, in case the first comes just before a wait.
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_sec = LINGER_SECONDS, .it_interval.tv_sec = 1 }, NULL);
}

// Each traced process holds a descriptor of ours.
static void raise_descriptor_limit(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

static _Noreturn void end_like(int status)
{
	if (WIFSIGNALED(status)) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
		signal(WTERMSIG(status), SIG_DFL);
		raise(WTERMSIG(status));
	}
	exit(WEXITSTATUS(status));
}

void tracer_run(const char *plan_path, const char *events_path, char **argv)
{
	Plan plan = plan_load(plan_path);
	events_open(events_path);
	pid_t command = launch_traced(&plan, argv);
	raise_descriptor_limit();
	find_or_adopt(command);

	int command_status = 0;
	while (thread_count() > 0 && !out_of_time) {
		int status;
		pid_t tid = waitpid(-1, &status, __WALL);
		if (tid < 0)
			continue;
		if (WIFSTOPPED(status)) {
			Thread *thread = find_or_adopt(tid);
			if (thread)
				on_stop(&plan, thread, status);
			continue;
		}
		on_end(tid, status);
		if (tid == command) {
			command_status = status;
			start_lingering();
		}
	}
	events_close();
	end_like(command_status);
}

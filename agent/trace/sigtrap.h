// If SIGTRAP is blocked or ignored when a breakpoint fires, the kernel unblocks it and resets its handler. These
// functions follow what the program asked for, and put it back.
#pragma once

#include "agent/trace/tasks.h"

// For a new thread, and after a system call that sets the mask.
void sigtrap_note_mask(Thread *thread);
void sigtrap_note_exec(Thread *thread);
void sigtrap_enter_sigaction(Thread *thread);
// After a sigaction that succeeded.
void sigtrap_leave_sigaction(Thread *thread);
// Before @signal is passed on to the thread.
void sigtrap_note_delivery(Thread *thread, int signal);
// After one of our breakpoints fired. Returns false if the thread ended meanwhile, and its end is still to be reaped.
bool sigtrap_repair(Thread *thread);

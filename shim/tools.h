// The real programs behind the shim.
#pragma once

#include "plain/plain.h"

#include <sys/types.h>

// The path of the program that @name stands for: never the shim and, if @skip_caches, never a link to ccache.
const char *tools_find(const char *name, bool skip_caches);
// Takes the shim out of the environment, so that a compiler that calls another is not given our flags twice.
void tools_leave_session(void);
List tools_command(const char *program, const List *words);
_Noreturn void tools_exec(const List *argv);
// @errors is the descriptor for its standard error.
pid_t tools_start(const List *argv, int errors);
// Returns the wait status.
int tools_wait(pid_t child);
// Exits unless @wait_status is success.
void tools_exit_if_failed(int wait_status);

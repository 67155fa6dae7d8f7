// Short outside programs, such as compiler probes and git. Builds and workloads go through a Target.
#pragma once

#include "base/error.h"

// Runs @argv in @directory (NULL for ours) and returns its standard output without the last line end.
// A failure carries the program's own words.
char *process_capture(const char *const *argv, const char *directory, GError **error);
// Runs @argv with our standard streams. Fails only if it cannot be started.
bool process_run(const char *const *argv, int *wait_status, GError **error);
// "exited with status 3" or "was killed by SIGSEGV".
char *process_describe_end(int wait_status);
// The absolute path of this program.
char *process_own_path(void);
// The absolute path of a program that is installed with rehone, such as "rehone-agent".
char *process_find_companion(const char *name, GError **error);

// A machine on which commands run, through an agent there.
#pragma once

#include "base/error.h"
#include "target/job.h"

typedef struct Target Target;

// The outcome of one run, indexed by RunField.
typedef struct {
	guint64 fields[RUN_FIELD_COUNT];
} Run;

// @name is the value of --target; NULL is this machine.
bool target_check_name(const char *name, GError **error);
Target *target_open(const char *name, GError **error);
void target_close(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_close)

// The agent's path on the target.
const char *target_agent(const Target *target);
// The time that commands have run for so far.
double target_busy_seconds(const Target *target);

// What the agent has wanted the user to know, and the JOB_EVICT_SHARED files that stayed in the cache.
const Strings *target_notices(const Target *target);
const Strings *target_files_still_cached(const Target *target);

// Takes ownership of @job, and returns the number by which it is run.
guint target_add(Target *target, Job *job);
// Runs jobs in the order given, undisturbed by us, and appends a Run for each to @runs. A job that fails ends the
// batch, with an error that shows its command and the end of its output; its Run is the last.
bool target_run_batch(Target *target, const guint *jobs, size_t count, GArray *runs, GError **error);
// Runs @argv and returns its output, without the last line end.
char *target_capture(Target *target, const char *const *argv, GError **error);
// The path that a command of @name would run, or NULL.
char *target_find_program(Target *target, const char *name);
// Takes ownership of @job and runs it once, untimed. @run may be NULL; it is filled in on failure too.
bool target_run(Target *target, Job *job, Run *run, GError **error);

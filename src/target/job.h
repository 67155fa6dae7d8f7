// A command for a target, and the conditions under which it runs.
#pragma once

#include "agent/protocol.h"
#include "base/lists.h"

typedef struct {
	Strings *fields; // For the agent.
	char *what; // For messages: "the build", "workload unpack".
	char *command; // As the user wrote it.
	Strings *outputs; // With JOB_FORWARD, that of each run that succeeded. The reader removes them.
} Job;

Job *job_new(const char *what, const char *command, const char *const *argv);
// Runs a user's shell command with @variables, a NULL-terminated list of NAME=VALUE.
Job *job_new_shell(const char *what, const char *command, const char *const *variables);
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

// @key is one of the JOB_* of protocol.h.
void job_set(Job *job, const char *key, const char *value);
void job_set_number(Job *job, const char *key, guint64 value);
void job_set_all(Job *job, const char *key, const Strings *values);
// Also sets $PWD, which shells and make believe.
void job_set_directory(Job *job, const char *directory);
// Puts @prefix in front of the job's arguments.
void job_wrap(Job *job, const char *const *prefix);

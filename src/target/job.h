// A command for a target, and the conditions under which it runs.
#pragma once

#include "agent/protocol.h"
#include "base/error.h"
#include "base/lists.h"

// The outcome of one run.
typedef struct {
	guint64 fields[RUN_FIELD_COUNT]; // By RunField.
	const char *output; // With JOB_FORWARD. The target owns it.
	double reported; // What the job's `read_run` has found in that.
} Run;

typedef struct Job Job;
struct Job {
	Strings *fields; // For the agent.
	char *what; // For messages: "the build", "workload unpack".
	char *command; // As the user wrote it.
	// On a remote target it runs in the copy of our directory, and gets the files that its command names.
	bool is_users;
	Strings *pushed;
	Strings *pulled;
	// It is a script that takes the tracer's arguments, as app.sh does, and does not run under the tracer.
	bool attaches_tracer;
	// If set, it amends each run that has succeeded, or fails it.
	bool (*read_run)(const Job *job, Run *run, GError **error);
	const void *context; // For that.
};

Job *job_new(const char *what, const char *command, const char *const *argv);
// Runs a user's shell command with @variables, a NULL-terminated list of NAME=VALUE.
Job *job_new_shell(const char *what, const char *command, const char *const *variables);
// Runs the words that a user has given.
Job *job_new_words(const char *const *argv);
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
// For a remote target: a file or a tree of ours that it needs, and one that we need of it afterwards.
void job_push(Job *job, const char *path);
void job_pull(Job *job, const char *path);
// Whether @cpus, which may be NULL, has a form that JOB_CPUS takes. @where names the setting.
bool job_check_cpus(const char *cpus, const char *where, GError **error);

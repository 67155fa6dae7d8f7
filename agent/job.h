// A command and the conditions under which it runs. protocol.h explains the fields.
#pragma once

#include "plain/plain.h"

#include <stdint.h>

typedef struct {
	unsigned number;
	List argv;
	const char *program;
	List environment;
	const char *directory;
	const char *input;
	const char *output;
	const char *errors;
	int exit_status;
	bool any_status;
	uint64_t timeout_ns; // 0 for none.
	const char *until;
	bool forward;
	bool echo;
	bool keep_children;
	const char *cpus;
	const char *cpuset;
	List counters;
	List remove;
	const char *scratch;
	List prepare;
	List evict;
	List evict_shared;
	List watch;
	List conclude;
} Job;

// Adds a job, which later calls of job_describe() fill in.
void job_add(void);
// Keeps @field. Dies if it is not one of a job.
void job_describe(const char *field);
// Dies if there is none.
const Job *job_find(unsigned long number);
// The file that the job's first word names, by its own PATH, or NULL. It is looked for until it is found.
const char *job_find_program(const Job *job);

// Has the compiler show which functions it gave a profile, by a debugging dump that does not change the code. Its
// warnings would not do: they are silent about functions that are gone, and builds turn them off.
#pragma once

#include "shim/setup.h"

typedef struct {
	const char *kind; // An EVIDENCE_* of session.h, or NULL.
	int read_end;
	int write_end;
} Evidence;

// Adds the flags that ask for it to @argv, if the plan wants any.
Evidence evidence_request(const Plan *plan, List *argv);
// Runs @argv, and exits if that fails. Returns the path of a new file with the evidence, or NULL if none is wanted.
const char *evidence_run(const Session *session, const Evidence *evidence, const List *argv);

// Has the compiler show which functions it gave a profile, by a debugging dump that does not change the code. Its
// warnings would not do: they are silent about functions that are gone, and builds turn them off.
#pragma once

#include "shim/setup.h"

typedef struct {
	bool gcc;
	int read_end;
	int write_end;
} Evidence;

// Adds the flags that ask for it to @argv.
Evidence evidence_request(const Plan *plan, List *argv);
// Runs @argv, and returns its wait status. Writes the evidence to a new file and sets @path to that.
int evidence_collect(const Session *session, const Evidence *evidence, const List *argv, const char **path);

// Has the compiler show which functions it gave a profile. Its warnings would not do: they are silent about
// functions that are gone, and builds turn them off.
#pragma once

#include "shim/arguments.h"
#include "shim/setup.h"

// Adds the flags that ask for it. They do not change the code.
void evidence_add_flags(const Plan *plan, List *argv);
// Runs @argv, and returns its wait status. Writes the evidence to a new file and sets @path to that.
int evidence_collect(const Session *session, const Plan *plan, const Arguments *arguments, const List *argv,
		     const char **path);

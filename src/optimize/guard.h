// Keeps the user's tree as it was, although workloads run in it.
#pragma once

#include "builder/workspace.h"
#include "project/project.h"

typedef struct Guard Guard;

// Moves aside the files that workloads declare as outputs, after putting back any that a killed run left there.
Guard *guard_new(const Project *project, const Workspace *workspace, GError **error);
// Deletes the workloads' outputs and puts the user's files back.
void guard_free(Guard *guard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guard, guard_free)

// The undeclared files that have changed since the last call, or since the start.
Strings *guard_changes(Guard *guard);
// Where our output goes, directly or through a program such as tee.
Strings *guard_files_we_write(void);

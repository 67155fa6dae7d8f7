// rehone-out/, which holds all that rehone builds and writes apart from the profiles.
#pragma once

#include "base/files.h"

#define WORKSPACE_FOLDER "rehone-out"
// One directory for each build, all at one depth: GCC's profiles depend on the way from there to the sources.
#define WORKSPACE_BUILDS "builds"
// One directory of logs and records for each build.
#define WORKSPACE_WORK "work"

typedef struct {
	char *path;
	char *work; // The real place of WORKSPACE_WORK.
	Descriptor lock;
} Workspace;

// Creates it if need be: for a read-only tree, in the user's cache. Fails if another rehone is using it.
Workspace *workspace_open(const char *root, GError **error);
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

// @name may be NULL.
char *workspace_path(const Workspace *workspace, const char *folder, const char *name);
// Whether a directory with this name, anywhere in the user's tree, holds no part of the project.
bool workspace_ignores(const char *name);

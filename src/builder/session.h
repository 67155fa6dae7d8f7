// One build under the shim: where it runs, and the directory through which rehone and the shim talk.
#pragma once

#include "builder/workspace.h"
#include "project/manifest.h"
#include "project/project.h"
#include "target/job.h"

typedef struct {
	const Project *project;
	char *directory;
	char *root; // The user's tree, or a copy of it.
	char *out; // NULL if the build does not use $OUT.
	char *products; // Where the binaries are: $OUT, or else the root.
	char *profiles; // Holds a folder for each toolchain.
	char *shims;
	Strings *settings; // For the shim. More may be added until the session starts.
} Session;

// With @in_place the build runs in the user's tree, with the stored profiles. Otherwise it has a copy of the
// sources, unless it uses $OUT, and profiles of its own.
Session *session_new(const Project *project, const Workspace *workspace, const char *name, bool in_place);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

// Makes the shim ready. The journal of an earlier build under this name stays.
bool session_start(Session *session, const Workspace *workspace, GError **error);
// A shell command that runs in the root, under the shim.
Job *session_shell_job(const Session *session, const char *what, const char *command);
Job *session_job(const Session *session, const char *what, const char *const *argv);
// Where a path that the user gave for a product of the build lies in this one.
char *session_locate(const Session *session, const char *path);

// For the programs that the shim calls back: the manifest for @toolchain, or an empty one if there is none.
Manifest *session_load_manifest(const Strings *settings, const char *toolchain, char **folder, GError **error);

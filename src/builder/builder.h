// Builds that leave the user's tree alone.
#pragma once

#include "builder/build.h"
#include "target/target.h"

typedef struct {
	const Project *project;
	const Workspace *workspace;
	Target *target; // This machine.
	gint64 epoch; // What every build takes to be the time, so that __DATE__ and __TIME__ agree.
} Builder;

// Runs the project's build from scratch, with the flags of @recipe (NULL for none).
Build *builder_build(const Builder *builder, Session *session, const Manifest *recipe, GError **error);
// Copies the finished build @base and runs only the links of its binaries again, with the flags of @recipe. Fails
// with REHONE_ERROR_CHECK where that would not give what a whole build gives.
Build *builder_relink(const Builder *builder, Session *session, const Manifest *recipe, const Session *base_session,
		      const Build *base, GError **error);
// Runs a shell command where the finished @build ran, with its flags and with $BIN.
bool builder_run(const Builder *builder, Session *session, const Build *build, const char *what, const char *command,
		 const char *log_name, GError **error);

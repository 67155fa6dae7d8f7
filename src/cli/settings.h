// The options that override rehone.yml.
#pragma once

#include "cli/cli.h"

typedef struct {
	char *build;
	char *clean;
	char **binaries;
	char *run;
	char **train;
	char **test;
	char *goal;
	char *stages;
	char *budget;
	TargetOptions target;
	char *cpus;
	char *save_directory;
	char *pregenerated;
} Settings;

#define OPTION_BUILD_COMMANDS(settings)                                                                                \
	OPTION_TEXT("build", 0, (settings).build, "COMMAND",                                                           \
		    "The shell command that builds; it may use the directory $OUT"),                                   \
		OPTION_TEXT("clean", 0, (settings).clean, "COMMAND",                                                   \
			    "The shell command that removes an earlier build")

// The project in the current directory, with @settings over its rehone.yml.
Project *settings_project(const Settings *settings, GError **error);

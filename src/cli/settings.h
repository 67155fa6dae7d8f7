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
	char *target;
} Settings;

void settings_clear(Settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

// clang-format off
#define SETTINGS_BUILD_ENTRIES(settings) \
	{ "build", 0, 0, G_OPTION_ARG_FILENAME, &(settings).build, \
	  "The shell command that builds; it may use the directory $OUT", "COMMAND" }, \
	{ "clean", 0, 0, G_OPTION_ARG_FILENAME, &(settings).clean, \
	  "The shell command that removes an earlier build", "COMMAND" }
// clang-format on

// The project in the current directory, with @settings over its rehone.yml.
Project *settings_project(const Settings *settings, GError **error);

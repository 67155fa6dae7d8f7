// What the commands share. A command parses its options, calls one function and fills in a report; main prints.
#pragma once

#include "project/project.h"
#include "report/report.h"

typedef struct Command Command;

typedef struct {
	const Command *command;
	char **arguments; // After cli_parse(), those that are not options.
	char **after_dashes; // The words after "--", or NULL.
	char *json_path;
	Report *report;
	int exit_status; // For a command that passes on that of another program.
} Call;

struct Command {
	const char *name;
	const char *operands;
	const char *summary; // NULL hides it.
	const char *example;
	bool (*run)(Call *call, GError **error);
};

extern const Command command_optimize;
extern const Command command_build;
extern const Command command_flags;
extern const Command command_internal_plan;
extern const Command command_internal_link;

// Parses @entries, and the options of every command. It handles --help, and then does not return.
bool cli_parse(Call *call, const GOptionEntry *entries, GError **error);
bool cli_refuse_arguments(const Call *call, GError **error);
bool cli_json_to_stdout(const Call *call);

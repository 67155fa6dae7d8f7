// Users' shell commands, and the variables that rehone gives them.
#pragma once

#include "base/lists.h"

// Each @variables below is a NULL-terminated list of NAME=VALUE.

// The argv that runs @command: its own words if it needs no shell, else `sh -c`. Either way the value of one of
// @variables stays one word, quoted or not. The caller also puts them in the environment.
Strings *shell_argv(const char *command, const char *const *variables);
bool shell_is_needed(const char *command);
// Replaces $NAME and ${NAME} in a path or a value.
char *shell_expand(const char *text, const char *const *variables);
bool shell_mentions(const char *text, const char *name);
// Quotes only what needs it.
char *shell_quote(const char *word);
char *shell_join(const char *const *argv);
// The argv for a @command that is the path of a program, which may have spaces, or else a shell command.
Strings *shell_program_argv(const char *command);

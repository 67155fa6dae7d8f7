// Every parser of ours, with a way to make a good file for it. The unit tests and the fuzzer damage those.
#pragma once

#include "base/error.h"

typedef struct {
	const char *kind; // Those of one kind share a fuzzer.
	const char *name;
	const char *make; // A shell command that writes the good file.
	const char *path;
	bool (*parse)(const char *path, GError **error);
} Parser;

// Ends with one that has no name.
extern const Parser parsers[];

// The benchmarks of `rehone pgo update`: where a build's raw profiles are, and which file they become.
#pragma once

#include "base/lists.h"

typedef struct {
	char *name;
	char *tag; // Of the test that made the zip, or NULL.
	char *artifact; // A glob for the zip's name, or NULL.
	Strings *files; // Below the zip's top folder. With none, every file.
	char *output;
} Benchmark;

// An array that owns its Benchmarks.
GPtrArray *benchmarks_new(void);
Benchmark *benchmarks_add(GPtrArray *benchmarks, const char *name);
// Those of AOSP's update_profiles.py.
GPtrArray *benchmarks_of_aosp(void);

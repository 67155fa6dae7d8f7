// The Java files of a suite, and which of them each one may use.
#pragma once

#include "base/error.h"
#include "base/lists.h"

typedef struct {
	char *path;
	char *id; // Its class, with slashes: benchmarks/micro/Base64.
	bool times; // It has a timeX(int).
	bool has_main;
	Strings *types; // All that it declares.
	char *hash; // Of it, and of every file that it may use.
} JavaFile;

typedef struct {
	char *root;
	GPtrArray *files;
	GPtrArray *benchmarks; // Those of `files` that can be run.
	Strings *jars;
	char *resources; // NULL if it has none.
	bool has_own_runner; // art-testing's RunBench,
	bool has_own_calibrator; // and CalibrateBench.
} JavaSources;

// Writes the files that go with a suite's own, such as our runner, into @generated.
JavaSources *java_sources_load(const char *directory, const char *generated, GError **error);
void java_sources_free(JavaSources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JavaSources, java_sources_free)

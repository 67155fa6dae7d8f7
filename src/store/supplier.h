// Where a build's raw profiles come from: a zip, a directory, a URL or the Build API.
#pragma once

#include "project/project.h"

typedef struct Supplier Supplier;

// Finds the credentials, if any are needed. Downloads go into @scratch. @invocation may be NULL.
Supplier *supplier_open(const Project *project, const char *build, const char *invocation, const char *scratch,
			GError **error);
void supplier_free(Supplier *supplier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Supplier, supplier_free)

// The path of the benchmark's archive or directory. Benchmarks that share one download it once.
char *supplier_fetch(Supplier *supplier, const Benchmark *benchmark, GError **error);

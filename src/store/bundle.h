// A zip or a directory with a build's raw profiles.
#pragma once

#include "pgo/merge.h"
#include "project/benchmarks.h"

// Merges the benchmark's files. Unless @force, each must be there and whole.
Merge *bundle_merge(const char *path, const Benchmark *benchmark, bool force, GError **error);

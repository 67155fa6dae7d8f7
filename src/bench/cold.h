// Which files must leave the page cache for a command's start to be cold.
#pragma once

#include "target/target.h"

// Runs @probe, a twin of @job, under the tracer to see which programs and libraries it loads. Has @job evict those,
// and the files and directories in @named. Takes ownership of @probe.
bool cold_prepare(Target *target, Job *job, Job *probe, const char *const *named, GError **error);

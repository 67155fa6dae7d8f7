// perf or simpleperf, on a target.
#pragma once

#include "profile/recorder.h"
#include "target/target.h"

typedef struct Profiler Profiler;

// The target's own, or @simpleperf, a file on this machine.
Profiler *profiler_find(Target *target, const char *simpleperf, GError **error);
void profiler_free(Profiler *profiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profiler, profiler_free)

const char *profiler_name(const Profiler *profiler);
// Without their synonyms.
Strings *profiler_hardware_events(Profiler *profiler, GError **error);
// Fails if the kernel does not let it count.
bool profiler_try(Profiler *profiler, GError **error);
// Has @job recorded to @path, which is the target's.
void profiler_wrap(const Profiler *profiler, const RecorderOptions *options, const char *event, const char *path,
		   Job *job);
// Runs the options' command with our standard streams. Whether anything was recorded shows only in @path.
bool profiler_record(Profiler *profiler, const RecorderOptions *options, const char *event, const char *path,
		     int *exit_status, GError **error);

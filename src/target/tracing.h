// The host's side of the agent's tracer: which functions get breakpoints, and what came of them.
#pragma once

#include "elf/symbols.h"
#include "target/target.h"

typedef struct Tracing Tracing;

// A process, from its fork or exec to its next exec or its exit.
typedef struct {
	bool mapped; // It had one of the binaries loaded.
	bool hit; // It reached one of the breakpoints.
	enum {
		LIFE_UNFINISHED,
		LIFE_EXITED,
		LIFE_REPLACED,
	} end;
	int wait_status;
	guint64 cpu_ns;
} Life;

// Keeps its working files in @directory.
Tracing *tracing_new(const char *directory);
void tracing_free(Tracing *tracing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracing, tracing_free)

// Traces the file @path, whose symbols are in the file @symbols: every function, or those in @only.
bool tracing_add_binary(Tracing *tracing, const char *path, const char *symbols, const char *const *only,
			GError **error);
// Also lists the files that are mapped as code: programs and shared libraries. The list grows with each run.
const Strings *tracing_list_files(Tracing *tracing);
// Whether each binary has a breakpoint.
bool tracing_covers_all(const Tracing *tracing);
// Takes ownership of @job, runs it under the tracer and adds to what has been recorded.
bool tracing_run(Tracing *tracing, Target *target, Job *job, Run *run, GError **error);

// The Lives of the last run.
const GArray *tracing_lives(const Tracing *tracing);
// The functions of a binary that any run has called, in the order of their first call.
Strings *tracing_first_calls(const Tracing *tracing, guint binary);

// Records the first call of each function in an unmodified program, and in all the processes that it starts.
#pragma once

// Ends as the command did.
_Noreturn void tracer_run(const char *plan_path, const char *events_path, char **argv);
// See AGENT_ATTACH.
_Noreturn void tracer_attach(const char *plan_path, const char *events_path, const char *name);

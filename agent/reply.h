// The agent's side of the answer pipe.
#pragma once

#include "agent/protocol.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/resource.h>

typedef struct {
	uint64_t fields[RUN_FIELD_COUNT];
} Run;

// Adds the resources that one process has used.
void run_add_usage(Run *run, const struct rusage *usage);

// For when no host listens, and standard output is a command's.
void reply_silence(void);
void reply(const char *key, const char *value);
void reply_bytes(const char *key, const char *value, size_t size);
// Keeps @value, and says it only the first time.
void reply_once(const char *key, const char *value);
void reply_ran(const Run *run);
// Adds the text for errno if that is set, and returns false.
bool reply_error(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
// Replies wait in a buffer until now, so that the host sleeps while a batch is timed.
void reply_flush(void);

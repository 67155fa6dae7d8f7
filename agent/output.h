// The output of a command that is not sent anywhere else. It is read, and not sent to /dev/null, since some
// programs then skip their work.
#pragma once

#include "agent/job.h"

// Returns the descriptor for the command to write to, which stays ours; or replies with an error and returns -1.
int output_begin(const Job *job);
// The descriptor that becomes readable when there is some to drain, or -1.
int output_descriptor(void);
// Reads what there is, up to one block. Returns whether there was any.
bool output_drain(void);
// Reads the rest, once the command has ended.
void output_end(void);

// Whether a line has matched the job's `until`.
bool output_matched(void);
const char *output_tail(void);

// Progress and warnings on standard error: one redrawn line on a terminal, plain lines elsewhere.
#pragma once

#include "base/error.h"

void progress_set_verbose(bool verbose);
// Starts a step, which lasts until the next one.
void progress_step(const char *format, ...) G_GNUC_PRINTF(1, 2);
// One that is shown on a terminal only.
void progress_quiet_step(const char *name);
// Says how far the step is. Shown on a terminal only.
void progress_detail(const char *format, ...) G_GNUC_PRINTF(1, 2);
// Redraws the step's clock.
void progress_tick(void);
// Ends the step and wipes its line.
void progress_end(void);
// A line that stays.
void progress_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
// Shows a command that is about to run, if verbose.
void progress_command(const char *const *argv);

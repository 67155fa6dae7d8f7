// The steps of a run, as progress while they last and as timings afterwards.
#pragma once

#include "base/json.h"

typedef struct Timeline Timeline;

Timeline *timeline_new(void);
void timeline_free(Timeline *timeline);

// Ends the current step and starts another.
void timeline_step(Timeline *timeline, const char *format, ...) G_GNUC_PRINTF(2, 3);
double timeline_seconds(const Timeline *timeline);
// Ends the current step and returns them all, each with its name and seconds.
json_t *timeline_finish(Timeline *timeline);

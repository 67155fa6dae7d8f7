// Turns a contest's commands and options into jobs.
#pragma once

#include "bench/contest.h"

// Runs --setup, gives each entry its job and makes the rounds.
bool jobs_start(Contest *contest, GError **error);
// Runs --cleanup.
bool jobs_finish(Contest *contest, GError **error);

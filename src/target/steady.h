// Keeps a target's speed from changing under a measurement: locked clocks, and pauses to cool.
#pragma once

#include "target/target.h"

typedef struct Steady Steady;

// Locks the clocks if @options say so. The agent puts them back.
Steady *steady_new(Target *target, const TargetOptions *options, GError **error);
void steady_free(Steady *steady);

// For between batches; it looks every few seconds. Waits while the target is hot, and fails if the clocks have moved.
bool steady_check(Steady *steady, Strings *notices, GError **error);

// The result of a finished run, for the next one with nothing changed.
#pragma once

#include "optimize/loop.h"
#include "report/report.h"

// Fills in @report and returns true, if the binaries and the profiles are still as that run left them.
bool repeat_recall(const Loop *loop, Report *report);
bool repeat_remember(const Loop *loop, const Report *report, GError **error);

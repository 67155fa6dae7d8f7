// `rehone doctor`: what a target and this machine's toolchains can do, and what will not work.
#pragma once

#include "report/report.h"
#include "target/options.h"

// @simpleperf may be NULL.
bool doctor_run(const TargetOptions *options, const char *simpleperf, Report *report, GError **error);

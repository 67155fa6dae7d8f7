// `rehone optimize`: the whole loop, from the baseline to proven and stored profiles.
#pragma once

#include "project/project.h"
#include "report/report.h"

// Fills in @report as far as it gets. Finding no gain is success.
bool optimize_run(Project *project, Report *report, GError **error);

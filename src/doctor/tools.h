// The compilers and the other programs on this machine, and the packages that have those that are missing.
#pragma once

#include "report/report.h"

void tools_examine(Report *report);

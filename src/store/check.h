// `rehone check`: whether the stored profiles still fit today's sources.
#pragma once

#include "project/project.h"
#include "report/report.h"

// Builds aside. With @strict, another version of the compiler fails it too, as does a step made under another profile.
bool check_run(Project *project, bool strict, Report *report, GError **error);

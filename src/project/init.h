// `rehone init`: a first rehone.yml.
#pragma once

#include "report/report.h"

// For the project in the current directory. Fails if there is one.
bool init_write(Report *report, GError **error);

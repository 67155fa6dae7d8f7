// `rehone pgo show` and `rehone pgo overlap`. Each path is a file, a directory or an archive.
#pragma once

#include "report/report.h"

// @top is how many functions and calls to list.
bool inspect_show(const char *path, guint top, Report *report, GError **error);
bool inspect_overlap(const char *old_path, const char *new_path, guint top, Report *report, GError **error);

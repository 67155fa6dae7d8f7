// BOLT's profiles: a line for each branch, which ends in the numbers of mispredictions and of executions.
#pragma once

#include "base/error.h"

// The sum of the counts in every file of @directory.
guint64 fdata_total(const char *directory);
// Adds up the files of the directories @inputs, an array of Input, whose names are @name.PID.fdata.
// Returns false, without an error, if there are none.
bool fdata_merge(const GArray *inputs, const char *name, const char *output, GError **error);

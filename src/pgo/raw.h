// The .profraw files that an instrumented program writes.
#pragma once

#include "pgo/profile.h"

// Adds every profile in @path, with its counts multiplied by @weight.
bool raw_add_file(Profile *profile, const char *path, guint64 weight, GError **error);

// Copies of the binaries that a recording needs, laid out as simpleperf's binary_cache_builder.py does.
#pragma once

#include "profile/recording.h"
#include "target/target.h"

// Adds to @directory those of the file at @path, which was recorded on @target, and returns what it holds.
Recording *binary_cache_fill(const char *path, Target *target, const char *directory, GError **error);

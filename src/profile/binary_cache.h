// Copies of the binaries that a recording needs, laid out as simpleperf's binary_cache_builder.py does.
#pragma once

#include "profile/recording.h"

// Adds those that were found for @recording to @directory.
bool binary_cache_fill(const Recording *recording, const char *directory, GError **error);

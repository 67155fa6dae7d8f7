// The .profdata files that a compiler reads.
#pragma once

#include "pgo/profile.h"

bool indexed_read(Batch *batch, Cursor file, GError **error);
// Equal profiles give equal bytes. What @version has no room for is left out.
GBytes *indexed_write(const Profile *profile, unsigned version);
bool indexed_save(const Profile *profile, unsigned version, const char *path, GError **error);

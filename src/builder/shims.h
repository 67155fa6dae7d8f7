// The directory that puts the shim first on PATH, under the name of each compiler and archiver there.
#pragma once

#include "builder/workspace.h"

// Build systems remember a compiler's path, so the directory is in the user's cache, where it outlives both
// rehone-out/ and an upgrade of rehone.
char *shims_install(const Workspace *workspace, GError **error);

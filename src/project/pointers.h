// Chromium's pointer files: FILE.sha1 is committed in place of FILE, which a bucket has under that hash.
#pragma once

#include "project/project.h"

#define POINTER_SUFFIX ".sha1"

// Restores each file below profiles/ that is missing or differs from its pointer: all of them, or none.
// Returns their paths. @pointers, which may be NULL, gets the number of pointers.
Strings *pointers_fetch(const Project *project, guint *pointers, GError **error);

// Copies of a tree, with its modification times, since make goes by those.
#pragma once

#include "project/project.h"

// Copies the project's sources so that its build command compiles everything again, whatever was built before.
// Returns the commands (each a Strings) to run there first.
GPtrArray *copy_sources(const Project *project, const char *to, GError **error);

// All that a run depends on besides its settings: the files of the project, and those outside it that it has read.
// A file is known by its size, its times and its inode, so a change is seen even if it has been undone.
#pragma once

#include "builder/build.h"

// The state of the project's tree now. @before is an earlier state, or NULL.
json_t *ingredients_read(const Project *project, const json_t *before);
// Whether nothing has changed since @before. If so, @state takes over its outside files.
bool ingredients_match(json_t *state, const json_t *before);
// Adds the programs and the outside files that the project's commands name.
void ingredients_add_commands(json_t *state, const Project *project);
// Adds the compilers, and the outside sources, headers and libraries of a build that listed its headers.
void ingredients_add_build(json_t *state, const Project *project, const Build *build);

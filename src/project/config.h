// rehone.yml.
#pragma once

#include "project/project.h"

// Reads the project's rehone.yml, if it has one.
bool config_load(Project *project, GError **error);

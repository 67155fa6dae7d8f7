// Tells the shim which flags one compiler gets.
#pragma once

#include "base/error.h"

// @command is the compiler with the flags that choose its target.
bool plan_write(const char *session, const char *path, const char *const *command, GError **error);

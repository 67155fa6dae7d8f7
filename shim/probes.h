// The small programs with which a configure step tests the compiler. Our flags would change its findings.
#pragma once

#include "shim/arguments.h"
#include "shim/setup.h"

bool is_probe(const Session *session, const Arguments *arguments);

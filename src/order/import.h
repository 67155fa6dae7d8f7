// Reads traces of every kind: ours, Chromium's dump directories and offset lists, LLVM's temporal profiles, and
// lists of names.
#pragma once

#include "order/program.h"
#include "order/trace.h"

// Adds the traces of @program in @input, which is PATH or WEIGHT,PATH. Fails if there are none.
bool import_traces(const char *input, const Program *program, GPtrArray *traces, GError **error);

// rustc. Its flags go to it directly, so Cargo's own settings and its hashes of symbols stay as they are.
#pragma once

#include "shim/setup.h"

void rust_compile(const Session *session, const char *rustc, const List *words);
// If a rustc under the shim has started this link, loads its plan and returns true.
bool rust_plan_for_link(const Session *session, Plan *plan);

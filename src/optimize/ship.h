// Stores a proven recipe in profiles/.
#pragma once

#include "optimize/proof.h"

// Whether the winner has a step that this run made. If not, the stored profiles stay as they are.
bool ship_has_news(const Search *search, const Proof *proof);
bool ship_store(Loop *loop, const Proof *proof, GError **error);
// Whether a command must stay out of files that are shared.
bool ship_may_hold_secret(const char *command);

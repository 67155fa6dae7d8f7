// Cargo's target directory. Cargo does not see our flags, so it cannot know which crates lack them.
#pragma once

#include "base/tree.h"
#include "builder/journal.h"

bool cargo_is_target_directory(const TreeEntry *entry);
// Has Cargo build again each crate below @root that was last built without the shim, by removing its note on it.
void cargo_forget_plain_crates(const char *root, const Journal *journal);

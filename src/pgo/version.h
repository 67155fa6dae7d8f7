// Which indexed version to write. A reader takes every version up to its own. But for a front-end profile, clang
// also picks its way of hashing functions by the version, so the wrong one loses them in silence.
#pragma once

#include "pgo/merge.h"

// Tries profiles on the compiler, newest version first. Its own version number would not do: vendors ship snapshots.
// @command is clang or rustc, with any flags; or the directory of an NDK.
bool version_for_compiler(const char *const *command, unsigned *version, GError **error);
// The same for the value of --for.
bool version_for_command(const char *command, unsigned *version, GError **error);
// The oldest that holds all of the profile, and that the compilers behind the inputs use. Fails if they leave open
// which of two hashes it has.
bool version_for_inputs(const Merge *merge, unsigned *version, GError **error);
// What @version has no room for.
Strings *version_losses(const Profile *profile, unsigned version);

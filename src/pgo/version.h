// Which indexed version a compiler reads. Its own version number does not settle that: vendors ship snapshots.
#pragma once

#include "toolchain/compiler.h"

// Tries profiles on the compiler, newest version first, in @directory.
bool indexed_version_for(const Compiler *compiler, const char *directory, unsigned *version, GError **error);

// LLVM's BOLT, which lays a linked binary out again.
#pragma once

#include "base/error.h"
#include "base/lists.h"

#define BOLT_INSTRUMENT "-instrument"

// Fails with REHONE_ERROR_CHECK, and what to install, if there is none.
char *bolt_find(GError **error);
// The flags with which a binary must be linked for it. Writes a file whose name starts with @prefix.
Strings *bolt_link_flags(const char *prefix, GError **error);
// Rewrites the binary at @path, without the functions that BOLT fails on. Returns a line on what it has done.
char *bolt_rewrite(const char *path, const Strings *flags, GError **error);

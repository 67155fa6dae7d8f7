// Runs one of the build's links for the shim: applies the order or BOLT, keeps the symbols, and records the inputs.
#pragma once

#include "base/lists.h"
#include "project/manifest.h"

// A link that fails sets @wait_status and is no error of ours.
bool link_run(const char *session, const char *request_path, int *wait_status, GError **error);

// What identifies a binary from one release to the next: libz.so for libz.so.1.2.13.
char *link_name(const char *output);
// The stored order for the binary with that name, or NULL.
char *link_order_path(const Manifest *manifest, const char *name);
// The compiler of a link record, with the flags that choose its target and, if asked, its linker.
Strings *link_driver(const Strings *record, bool with_linker);

// After a binary's name, for its profile.
#define BOLT_SUFFIX ".fdata"

// Beside a link's other files: the flags, as fields, that applied its order.
#define LINK_FLAGS_SUFFIX ".flags"
#define LINK_FLAG "flag"

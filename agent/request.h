// The agent's side of the request pipe.
#pragma once

#include <stddef.h>

// Waits for a field, which is valid until the next; or returns NULL when the host has gone, or has asked us to.
// @size, which may be NULL, gets its length, since a value may hold NULs.
const char *request_next(size_t *size);

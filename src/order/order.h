// Function names in the order that the linker should place them.
#pragma once

#include "base/error.h"
#include "base/lists.h"

#define ORDER_SUFFIX ".order"

// Mangled names, each once. Fails on a file that lists none.
Strings *order_load(const char *path, GError **error);
bool order_save(const Strings *names, const char *path, GError **error);

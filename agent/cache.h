// The page cache.
#pragma once

#include <stdbool.h>

// Drops @path from the cache and confirms that it left. Replies with an error if it did not.
bool cache_evict(const char *path);

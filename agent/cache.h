// The page cache.
#pragma once

#include <stdbool.h>

// Drops @path from the cache and confirms that it left. Replies with an error if it did not.
bool cache_evict(const char *path);
// Drops what it can of a file that other programs may be using, and says so if any of it stays.
void cache_evict_shared(const char *path);
// As far as it will go, and without a word.
void cache_drop(const char *path);

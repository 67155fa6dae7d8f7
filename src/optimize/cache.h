// What earlier runs in rehone-out/ have finished. All of it goes when a source, a tool or the environment changes.
#pragma once

#include "builder/build.h"

typedef struct Cache Cache;

Cache *cache_open(const Project *project, const Workspace *workspace, GError **error);
void cache_free(Cache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cache, cache_free)

// Nothing outlasts this run until the baseline has shown which files outside the project matter.
bool cache_trust(Cache *cache, const Build *baseline, GError **error);
// What every build takes to be the time.
gint64 cache_epoch(const Cache *cache);

// A key for something that depends on @parts and on the workloads.
char *cache_key(const Cache *cache, const char *const *parts);
// NULL if there is nothing under @key.
json_t *cache_get(const Cache *cache, const char *key);
// Takes ownership of @value.
bool cache_put(const Cache *cache, const char *key, json_t *value, GError **error);

// The name of the build directory that has the finished build with @key; or, with @is_built false, of a free one.
char *cache_find_build(const Cache *cache, const char *key, bool *is_built);
bool cache_add_build(const Cache *cache, const char *name, const char *key, GError **error);
// Removes every build but those with these names.
void cache_keep_builds(const Cache *cache, const Strings *names);

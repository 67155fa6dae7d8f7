// Objects in the user's tree that were compiled without the profiles. make cannot know that they are out of date,
// so they are made to look old for the length of a build. Nothing is deleted.
#pragma once

#include "builder/journal.h"

typedef struct Stale Stale;

// Finds the project's own objects, and the programs, below @root that are not in @journal.
Stale *stale_find(const char *root, const Journal *journal);
// Gives back its time to each file that was aged and has not been built again.
void stale_free(Stale *stale);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stale, stale_free)

// Whether there are objects among them.
bool stale_any(const Stale *stale);
void stale_age(Stale *stale);
// The objects that were written after @time_us.
Strings *stale_since(const Stale *stale, gint64 time_us);

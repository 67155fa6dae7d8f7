// Value profiles: the call targets, sizes and vtables that were seen at each site of a function.
#pragma once

#include "pgo/profile.h"

// The formats have no room for more. The commonest are kept.
#define MAX_VALUES_PER_SITE 255

// Consumes a blob, in the layout that raw and indexed files share, and makes its values those of @entry.
// Returns false if it is damaged.
bool values_read(Batch *batch, Entry *entry, Cursor *file);
// Ranks the values that a site has several times, such as unknown targets. The @count values are in order of kind and
// site.
void values_rank_repeats(ValueCount *values, guint count);

// By kind, site, value and rank: 0 if the two count the same thing.
int values_compare(const ValueCount *a, const ValueCount *b);
// *@sum is kept in that order. It may be NULL, and is then created.
void values_add(GArray **sum, const ValueCount *values, guint count, guint64 weight);
// The record's values by kind, site and falling count, with no more than a site has room for. Never NULL.
GArray *values_settled(const Record *record);
// Appends one blob, with the first @kind_count kinds.
void values_write(const Record *record, unsigned kind_count, GByteArray *file);

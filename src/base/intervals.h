// Numbered ranges that may overlap, and the search for those that hold a point.
#pragma once

#include "base/id_table.h"

#include <stdbool.h>

// Empty when zeroed.
typedef struct {
	GArray *ranges;
	bool indexed;
} Intervals;

void intervals_clear(Intervals *intervals);
// @end is not part of it.
void intervals_add(Intervals *intervals, guint64 start, guint64 end, guint32 number);
// The highest number below @limit among the ranges that hold @point, or NO_ID.
guint32 intervals_find(Intervals *intervals, guint64 point, guint32 limit);

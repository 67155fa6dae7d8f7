#include "base/intervals.h"

// Sorted by start, these are a search tree whose root is the middle one.
typedef struct {
	guint64 start;
	guint64 end;
	guint64 subtree_end;
	guint32 number;
} Range;

void intervals_clear(Intervals *intervals)
{
	g_clear_pointer(&intervals->ranges, g_array_unref);
}

void intervals_add(Intervals *intervals, guint64 start, guint64 end, guint32 number)
{
	if (!intervals->ranges)
		intervals->ranges = g_array_new(FALSE, FALSE, sizeof(Range));
	g_array_append_val(intervals->ranges, ((Range){ .start = start, .end = end, .number = number }));
	intervals->indexed = false;
}

static int compare_starts(const void *a, const void *b)
{
	const Range *x = a;
	const Range *y = b;
	return (x->start > y->start) - (x->start < y->start);
}

static guint64 index_subtree(Range *ranges, size_t count)
{
	if (count == 0)
		return 0;
	Range *root = &ranges[count / 2];
	guint64 left = index_subtree(ranges, count / 2);
	guint64 right = index_subtree(root + 1, count - count / 2 - 1);
	return root->subtree_end = MAX(root->end, MAX(left, right));
}

// Returns one more than the number, or 0.
static guint32 search(const Range *ranges, size_t count, guint64 point, guint32 limit)
{
	guint32 best = 0;
	for (; count > 0 && point < ranges[count / 2].subtree_end; count /= 2) {
		const Range *root = &ranges[count / 2];
		if (point < root->start)
			continue;
		guint32 right = search(root + 1, count - count / 2 - 1, point, limit);
		guint32 own = point < root->end && root->number < limit ? root->number + 1 : 0;
		best = MAX(best, MAX(own, right));
	}
	return best;
}

guint32 intervals_find(Intervals *intervals, guint64 point, guint32 limit)
{
	if (!intervals->ranges)
		return NO_ID;
	Range *ranges = &g_array_index(intervals->ranges, Range, 0);
	if (!intervals->indexed) {
		g_array_sort(intervals->ranges, compare_starts);
		index_subtree(ranges, intervals->ranges->len);
		intervals->indexed = true;
	}
	return search(ranges, intervals->ranges->len, point, limit) - 1;
}

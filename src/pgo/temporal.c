#include "pgo/temporal.h"

#include <xxhash.h>

static guint64 hash_of(const TemporalTrace *trace)
{
	return XXH3_64bits_withSeed(trace->functions->data, trace->functions->len * sizeof(guint64), trace->weight);
}

void temporal_sample(GPtrArray *kept, GPtrArray *more, guint limit)
{
	while (more->len > 0) {
		TemporalTrace *trace = g_ptr_array_steal_index(more, more->len - 1);
		guint64 hash = hash_of(trace);
		guint low = 0;
		for (guint high = kept->len; low < high;) {
			guint middle = low + (high - low) / 2;
			if (hash_of(kept->pdata[middle]) < hash)
				low = middle + 1;
			else
				high = middle;
		}
		g_ptr_array_insert(kept, (int)low, trace);
		if (kept->len > limit)
			g_ptr_array_set_size(kept, (int)limit);
	}
}

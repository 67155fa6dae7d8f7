#include "pgo/summary.h"

#include "base/lists.h"
#include "pgo/bytes.h"

static const guint64 cutoffs_per_million[] = { 10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
					       800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999 };

typedef enum {
	FUNCTION_COUNT,
	COUNTER_COUNT,
	MAX_FIRST_COUNTER,
	MAX_COUNTER,
	MAX_OTHER_COUNTER,
	TOTAL,
	FIELD_COUNT,
} SummaryField;

enum {
	// Most counts are below this, and are tallied and not sorted.
	SMALL_COUNTS = 4096,
};

// The counters that are not zero, from the largest down.
typedef struct {
	GArray *large;
	guint next_large;
	guint64 small[SMALL_COUNTS];
	guint64 next_small;
} Counts;

static int compare_falling(const void *a, const void *b)
{
	guint64 x = *(const guint64 *)a;
	guint64 y = *(const guint64 *)b;
	return (x < y) - (x > y);
}

// Takes all that have the next value, and returns how many they are: 0 at the end.
static guint64 take_next(Counts *counts, guint64 *value)
{
	guint first = counts->next_large;
	while (counts->next_large < counts->large->len && g_array_index(counts->large, guint64, counts->next_large) ==
								  g_array_index(counts->large, guint64, first))
		*value = g_array_index(counts->large, guint64, counts->next_large++);
	if (counts->next_large > first)
		return counts->next_large - first;
	while (counts->next_small > 0 && counts->small[counts->next_small] == 0)
		counts->next_small--;
	if (counts->next_small == 0)
		return 0;
	*value = counts->next_small--;
	return counts->small[*value];
}

// For each cutoff: the least of the largest counts that make up that share of the total, and how many they are.
static void write_cutoffs(Counts *counts, guint64 total, GByteArray *file)
{
	guint64 sum = 0;
	guint64 least = 0;
	guint64 taken = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(cutoffs_per_million); i++) {
		guint64 cutoff = cutoffs_per_million[i];
		guint64 wanted = total / 1000000 * cutoff + total % 1000000 * cutoff / 1000000;
		for (guint64 more; sum < wanted && (more = take_next(counts, &least)); taken += more)
			sum += least * more;
		put_u64(file, cutoff);
		put_u64(file, least);
		put_u64(file, taken);
	}
}

void indexed_summary_write(const Profile *profile, bool context_sensitive, GByteArray *file)
{
	guint64 fields[FIELD_COUNT] = { 0 };
	g_autoptr(GArray) large = g_array_new(FALSE, FALSE, sizeof(guint64));
	Counts counts = { .large = large, .next_small = SMALL_COUNTS - 1 };
	FOR_EACH(const Record, record, profile->records) {
		// This goes by the bit alone, as in LLVM, although a front-end hash may have it by chance.
		if (record->pseudo || ((record->structure_hash & HASH_CONTEXT_SENSITIVE) != 0) != context_sensitive)
			continue;
		fields[FUNCTION_COUNT]++;
		fields[COUNTER_COUNT] += record->counter_count;
		for (guint32 i = 0; i < record->counter_count; i++) {
			guint64 count = record->counters[i];
			SummaryField maximum = i == 0 ? MAX_FIRST_COUNTER : MAX_OTHER_COUNTER;
			fields[maximum] = MAX(fields[maximum], count);
			fields[TOTAL] += count;
			if (count < SMALL_COUNTS)
				counts.small[count]++;
			else
				g_array_append_val(large, count);
		}
	}
	fields[MAX_COUNTER] = MAX(fields[MAX_FIRST_COUNTER], fields[MAX_OTHER_COUNTER]);
	g_array_sort(large, compare_falling);

	put_u64(file, FIELD_COUNT);
	put_u64(file, G_N_ELEMENTS(cutoffs_per_million));
	for (size_t i = 0; i < FIELD_COUNT; i++)
		put_u64(file, fields[i]);
	write_cutoffs(&counts, fields[TOTAL], file);
}

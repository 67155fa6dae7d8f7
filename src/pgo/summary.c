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

static int compare_falling(const void *a, const void *b)
{
	guint64 x = *(const guint64 *)a;
	guint64 y = *(const guint64 *)b;
	return (x < y) - (x > y);
}

// For each cutoff: the least of the largest counts that make up that share of the total, and how many they are.
static void write_cutoffs(const GArray *falling, guint64 total, GByteArray *file)
{
	guint64 sum = 0;
	guint64 least = 0;
	guint taken = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(cutoffs_per_million); i++) {
		guint64 cutoff = cutoffs_per_million[i];
		guint64 wanted = total / 1000000 * cutoff + total % 1000000 * cutoff / 1000000;
		// Equal counts are taken together.
		while (taken < falling->len && (sum < wanted || g_array_index(falling, guint64, taken) == least)) {
			least = g_array_index(falling, guint64, taken++);
			sum += least;
		}
		put_u64(file, cutoff);
		put_u64(file, least);
		put_u64(file, taken);
	}
}

void summary_write(const GPtrArray *records, GByteArray *file)
{
	guint64 fields[FIELD_COUNT] = { [FUNCTION_COUNT] = records->len };
	g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(guint64));
	FOR_EACH(const Record, record, records) {
		fields[COUNTER_COUNT] += record->shape.counter_count;
		for (guint32 i = 0; i < record->shape.counter_count; i++) {
			guint64 count = record->counters[i];
			SummaryField maximum = i == 0 ? MAX_FIRST_COUNTER : MAX_OTHER_COUNTER;
			fields[maximum] = MAX(fields[maximum], count);
			fields[TOTAL] += count;
			if (count > 0)
				g_array_append_val(counts, count);
		}
	}
	fields[MAX_COUNTER] = MAX(fields[MAX_FIRST_COUNTER], fields[MAX_OTHER_COUNTER]);
	g_array_sort(counts, compare_falling);

	put_u64(file, FIELD_COUNT);
	put_u64(file, G_N_ELEMENTS(cutoffs_per_million));
	for (size_t i = 0; i < FIELD_COUNT; i++)
		put_u64(file, fields[i]);
	write_cutoffs(counts, fields[TOTAL], file);
}

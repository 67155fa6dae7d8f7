#include "pgo/values.h"

#include "pgo/bytes.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static bool read_kind(Batch *batch, Entry *entry, Cursor *blob, guint32 *kinds_seen)
{
	guint32 kind = cursor_u32(blob);
	guint32 site_count = cursor_u32(blob);
	const guint8 *lengths = cursor_bytes(blob, site_count + padding8(site_count));
	if (!lengths || kind >= VALUE_KIND_COUNT || (*kinds_seen >> kind & 1))
		return false;
	*kinds_seen |= 1U << kind;
	entry->site_counts[kind] = site_count;
	for (guint32 site = 0; site < site_count; site++) {
		Cursor pairs = cursor_take(blob, lengths[site], 2 * sizeof(guint64));
		guint first = batch->values->len;
		if (pairs.broken)
			return false;
		if (lengths[site] > 0)
			g_array_set_size(batch->values, first + lengths[site]);
		for (guint i = first; i < batch->values->len; i++) {
			guint64 value = cursor_u64(&pairs);
			g_array_index(batch->values, ValueCount, i) =
				(ValueCount){ value, cursor_u64(&pairs), site, (guint16)kind, 0 };
		}
		entry->value_count += lengths[site];
	}
	return true;
}

bool values_read(Batch *batch, Entry *entry, Cursor *file)
{
	Cursor size_field = *file;
	Cursor blob = cursor_take(file, cursor_u32(&size_field), 1);
	cursor_u32(&blob);
	guint32 kinds_seen = 0;
	for (guint32 kinds = cursor_u32(&blob); kinds > 0; kinds--)
		if (!read_kind(batch, entry, &blob, &kinds_seen))
			return false;
	return !blob.broken;
}

static int compare_sites(const ValueCount *a, const ValueCount *b)
{
	return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->site, b->site);
}

// Unknown targets, summed into one, would look like a hot target. By rank, sums are the same however the inputs are
// grouped.
void values_rank_repeats(ValueCount *values, guint count)
{
	for (guint i = 0, site_start = 0; i < count; i++) {
		site_start = compare_sites(&values[site_start], &values[i]) == 0 ? site_start : i;
		for (guint earlier = site_start; earlier < i; earlier++)
			if (values[earlier].value == values[i].value)
				values[values[earlier].count >= values[i].count ? i : earlier].rank++;
	}
}

int values_compare(const ValueCount *a, const ValueCount *b)
{
	if (compare_sites(a, b))
		return compare_sites(a, b);
	return a->value != b->value ? COMPARE(a->value, b->value) : COMPARE(a->rank, b->rank);
}

void values_add(GArray **sum, const ValueCount *values, guint count, guint64 weight)
{
	if (!*sum)
		*sum = g_array_sized_new(FALSE, FALSE, sizeof(ValueCount), count);
	for (const ValueCount *value = values; value < values + count; value++) {
		guint low = 0;
		for (guint high = (*sum)->len; low < high;) {
			guint middle = low + (high - low) / 2;
			if (values_compare(&g_array_index(*sum, ValueCount, middle), value) < 0)
				low = middle + 1;
			else
				high = middle;
		}
		if (low == (*sum)->len || values_compare(&g_array_index(*sum, ValueCount, low), value) != 0)
			g_array_insert_val(*sum, low,
					   ((ValueCount){ value->value, 0, value->site, value->kind, value->rank }));
		ValueCount *found = &g_array_index(*sum, ValueCount, low);
		found->count = count_add(found->count, value->count, weight);
	}
}

static int compare_by_count(const void *a, const void *b)
{
	const ValueCount *x = a;
	const ValueCount *y = b;
	return compare_sites(x, y) || x->count == y->count ? values_compare(x, y) : COMPARE(y->count, x->count);
}

GArray *values_settled(const Record *record)
{
	GArray *values = record->values ? g_array_copy(record->values) : g_array_new(FALSE, FALSE, sizeof(ValueCount));
	g_array_sort(values, compare_by_count);
	guint kept = 0;
	for (guint i = 0; i < values->len; i++) {
		const ValueCount *value = &g_array_index(values, ValueCount, i);
		if (kept < MAX_VALUES_PER_SITE ||
		    compare_sites(&g_array_index(values, ValueCount, kept - MAX_VALUES_PER_SITE), value) != 0)
			g_array_index(values, ValueCount, kept++) = *value;
	}
	return g_array_set_size(values, kept);
}

static void write_kind(const GArray *values, guint32 kind, guint32 site_count, GByteArray *file)
{
	put_u32(file, kind);
	put_u32(file, site_count);
	size_t lengths = file->len;
	g_byte_array_set_size(file, file->len + site_count);
	memset(file->data + lengths, 0, site_count);
	put_padding(file, lengths);
	for (guint i = 0; i < values->len; i++) {
		const ValueCount *value = &g_array_index(values, ValueCount, i);
		if (value->kind == kind) {
			file->data[lengths + value->site]++;
			put_u64(file, value->value);
			put_u64(file, value->count);
		}
	}
}

void values_write(const Record *record, unsigned kind_count, GByteArray *file)
{
	size_t start = file->len;
	put_u64(file, 0);
	g_autoptr(GArray) values = NULL;
	guint32 written = 0;
	for (guint32 kind = 0; kind < kind_count; kind++) {
		if (record->site_counts[kind] > 0) {
			values = values ? values : values_settled(record);
			write_kind(values, kind, record->site_counts[kind], file);
			written++;
		}
	}
	patch_u32(file, start, (guint32)(file->len - start));
	patch_u32(file, start + sizeof(guint32), written);
}

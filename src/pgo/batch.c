#include "pgo/batch.h"

// No run counts this far. Merged counts may, by their weights, and at the very top they have meanings.
#define HUGE_COUNT (G_GUINT64_CONSTANT(1) << 56)
#define HUGE_MERGED_COUNT (G_GUINT64_CONSTANT(1) << 63)

Batch *batch_new(void)
{
	Batch *batch = g_new0(Batch, 1);
	batch->values = g_array_new(FALSE, FALSE, sizeof(ValueCount));
	batch->name_sections = g_array_new(FALSE, FALSE, sizeof(Cursor));
	batch->vtable_sections = g_array_new(FALSE, FALSE, sizeof(Cursor));
	batch->target_names = strings_new();
	batch->vtable_names = strings_new();
	batch->binary_ids = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	batch->traces = g_ptr_array_new_with_free_func((GDestroyNotify)temporal_trace_free);
	return batch;
}

void batch_free(Batch *batch)
{
	g_free(batch->entries);
	g_array_unref(batch->values);
	g_array_unref(batch->name_sections);
	g_array_unref(batch->vtable_sections);
	g_ptr_array_unref(batch->target_names);
	g_ptr_array_unref(batch->vtable_names);
	g_ptr_array_unref(batch->binary_ids);
	g_ptr_array_unref(batch->traces);
	arena_clear(&batch->arena);
	g_free(batch);
}

void batch_reset(Batch *batch, const char *path)
{
	batch->path = path;
	batch->identity = (Identity){ 0 };
	batch->entry_count = 0;
	batch->traces_seen = 0;
	batch->has_huge_counter = false;
	GArray *const arrays[] = { batch->values, batch->name_sections, batch->vtable_sections };
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		g_array_set_size(arrays[i], 0);
	GPtrArray *const lists[] = { batch->target_names, batch->vtable_names, batch->binary_ids, batch->traces };
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		g_ptr_array_set_size(lists[i], 0);
	arena_clear(&batch->arena);
}

void batch_reserve(Batch *batch, size_t more)
{
	if (batch->entry_count + more > batch->entry_capacity) {
		batch->entry_capacity = MAX(batch->entry_count + more, 2 * batch->entry_capacity);
		batch->entries = g_renew(Entry, batch->entries, batch->entry_capacity);
	}
}

const guint8 *batch_take_counters(Batch *batch, Cursor *cursor, guint64 count)
{
	Cursor counters = cursor_take(cursor, count, sizeof(guint64));
	const guint8 *start = counters.broken ? NULL : counters.at;
	guint64 *swapped = start && counters.swapped ? arena_allocate(&batch->arena, count * sizeof(guint64)) : NULL;
	for (guint64 i = 0; swapped && i < count; i++)
		swapped[i] = cursor_u64(&counters);
	const guint8 *ours = swapped ? (const guint8 *)swapped : start;

	guint64 all_bits = 0;
	for (guint64 i = 0; ours && i < count; i++) {
		guint64 value;
		memcpy(&value, ours + i * sizeof value, sizeof value);
		all_bits |= value;
	}
	batch->has_huge_counter |= all_bits >= HUGE_COUNT;
	return ours;
}

bool batch_read_binary_ids(Batch *batch, Cursor cursor)
{
	while (cursor_left(&cursor) > 0) {
		guint64 size = cursor_u64(&cursor);
		const guint8 *id = cursor_bytes(&cursor, size);
		if (!id || size == 0)
			return false;
		g_ptr_array_add(batch->binary_ids, g_bytes_new(id, size));
		// Some files of version 7 do not pad the last.
		cursor_bytes(&cursor, MIN(padding8(size), cursor_left(&cursor)));
	}
	return true;
}

bool batch_is_corrupt(const Batch *batch, guint64 count)
{
	return batch->identity.form == FORM_RAW ? count > HUGE_COUNT
						: count >= HUGE_MERGED_COUNT && count < GREATEST_COUNT;
}

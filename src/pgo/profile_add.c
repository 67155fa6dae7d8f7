// Adding to a profile. This is the inner loop of a merge.
#include "pgo/names.h"
#include "pgo/profile.h"
#include "pgo/temporal.h"
#include "pgo/values.h"

#include <xxhash.h>

enum {
	PREFETCH_DISTANCE = 8,
};

static void learn_name(const char *name, size_t length, void *profile)
{
	hash_map_set(&((Profile *)profile)->names, name_hash(name, length), (char *)name);
}

static void learn_vtable_name(const char *name, size_t length, void *context)
{
	Profile *profile = context;
	learn_name(name, length, profile);
	g_hash_table_add(profile->vtable_names, (char *)name);
}

// The files of one binary have the same section, which is read once. A function's name does no harm without a record.
static bool learn_function_names(Profile *profile, const Batch *batch, GError **error)
{
	for (guint i = 0; i < batch->name_sections->len; i++) {
		const Cursor *section = &g_array_index(batch->name_sections, Cursor, i);
		guint64 hash = XXH3_64bits(section->at, cursor_left(section));
		if (hash_map_get(&profile->name_sections, hash))
			continue;
		hash_map_reserve(&profile->names, batch->entry_count / batch->name_sections->len);
		if (!names_read(*section, &profile->arena, learn_name, profile))
			return cursor_fail(section, batch->path, "its function names cannot be read", error);
		hash_map_set(&profile->name_sections, hash, profile);
	}
	return true;
}

static void collect_name(const char *name, size_t length G_GNUC_UNUSED, void *names)
{
	strings_add(names, name);
}

static bool unpack_vtable_names(Batch *batch, GError **error)
{
	for (guint i = 0; i < batch->vtable_sections->len; i++) {
		const Cursor *section = &g_array_index(batch->vtable_sections, Cursor, i);
		if (!names_read(*section, &batch->arena, collect_name, batch->vtable_names))
			return cursor_fail(section, batch->path, "its vtable names cannot be read", error);
	}
	return true;
}

static bool is_pseudo(const Batch *batch, const Entry *entry)
{
	return batch->identity.form != FORM_RAW && entry->counter_count > 0 && entry_counter(entry, 0) > GREATEST_COUNT;
}

static bool takes(const Record *record, const Entry *entry, bool pseudo)
{
	return record->name_hash == entry->name_hash && record->structure_hash == entry->structure_hash &&
	       record->counter_count == entry->counter_count && record->pseudo == pseudo;
}

static Record *find_record(const Profile *profile, const Entry *entry, bool pseudo)
{
	Record *record = hash_map_get(&profile->by_name, entry->name_hash);
	while (record && !takes(record, entry, pseudo))
		record = record->namesake;
	return record;
}

// Finds the records that there are already, and checks that the others have names.
static bool resolve(const Profile *profile, Batch *batch, GError **error)
{
	Record *expected = NULL;
	for (Entry *entry = batch->entries; entry < batch->entries + batch->entry_count; entry++) {
		bool pseudo = is_pseudo(batch, entry);
		entry->record =
			expected && takes(expected, entry, pseudo) ? expected : find_record(profile, entry, pseudo);
		expected = entry->record ? entry->record->successor : NULL;
		if (!entry->record && !entry->name && !hash_map_get(&profile->names, entry->name_hash))
			return fail(error, REHONE_ERROR_INPUT, "%s is damaged: function %zu has no name", batch->path,
				    (size_t)(entry - batch->entries));
	}
	return true;
}

static bool check_counters(const Profile *profile, Batch *batch, Strings *dropped, GError **error)
{
	for (Entry *entry = batch->entries; batch->has_huge_counter && entry < batch->entries + batch->entry_count;
	     entry++) {
		guint32 index = 0;
		while (index < entry->counter_count && !batch_is_corrupt(batch, entry_counter(entry, index)))
			index++;
		if (index == entry->counter_count)
			continue;
		g_autofree char *name = entry->name ? g_strndup(entry->name, entry->name_length)
						    : g_strdup(profile_name(profile, entry->name_hash));
		if (!dropped)
			return fail(error, REHONE_ERROR_INPUT,
				    "%s: %s has a counter of %" G_GUINT64_FORMAT ", so the program has overwritten it. "
				    "To leave out that function alone, give --drop-bad-functions",
				    batch->path, name, entry_counter(entry, index));
		strings_addf(dropped, "%s in %s: a counter is %" G_GUINT64_FORMAT, name, batch->path,
			     entry_counter(entry, index));
		entry->dropped = true;
	}
	return true;
}

static Record *new_record(Profile *profile, const Entry *entry, bool pseudo, guint origin)
{
	Record *namesake = hash_map_get(&profile->by_name, entry->name_hash);
	// One input may hold a function several times, once for each of its binaries.
	for (Record *record = namesake; record; record = record->namesake)
		if (takes(record, entry, pseudo))
			return record;
	Record *record = arena_allocate(&profile->arena, sizeof(Record) + entry->counter_count * sizeof(guint64));
	record->name_hash = entry->name_hash;
	record->structure_hash = entry->structure_hash;
	record->counter_count = entry->counter_count;
	record->origin = origin;
	record->pseudo = pseudo;
	record->namesake = namesake;
	record->name = namesake	     ? namesake->name
		       : entry->name ? arena_copy(&profile->arena, entry->name, entry->name_length)
				     : hash_map_get(&profile->names, entry->name_hash);
	hash_map_set(&profile->by_name, entry->name_hash, record);
	g_ptr_array_add(profile->records, record);
	return record;
}

// A size of 0 is no disagreement: older versions lack bitmaps and vtable sites.
static void widen(Record *record, guint32 *size, guint32 other)
{
	record->sites_disagree |= *size && other && *size != other;
	*size = MAX(*size, other);
}

static void add_bitmap(Profile *profile, Record *record, const Entry *entry)
{
	if (entry->bitmap_size > record->bitmap_size) {
		guint8 *larger = arena_allocate(&profile->arena, entry->bitmap_size);
		record->bitmap = record->bitmap ? memcpy(larger, record->bitmap, record->bitmap_size) : larger;
	}
	widen(record, &record->bitmap_size, entry->bitmap_size);
	for (guint32 i = 0; i < entry->bitmap_size; i++)
		record->bitmap[i] |= entry->bitmap[i];
}

static void add_entry(Profile *profile, Record *record, const Entry *entry, const ValueCount *values, guint64 weight)
{
	if (G_UNLIKELY(record->pseudo))
		record->counters[0] = MAX(record->counters[0], entry_counter(entry, 0));
	for (guint32 i = 0; !record->pseudo && i < entry->counter_count; i++)
		record->counters[i] = count_add(record->counters[i], entry_counter(entry, i), weight);
	if (G_UNLIKELY(memcmp(record->site_counts, entry->site_counts, sizeof entry->site_counts) != 0))
		for (size_t kind = 0; kind < VALUE_KIND_COUNT; kind++)
			widen(record, &record->site_counts[kind], entry->site_counts[kind]);
	if (entry->bitmap_size > 0)
		add_bitmap(profile, record, entry);
	if (entry->value_count > 0)
		values_add(&record->values, values, entry->value_count, weight);
}

static void add_entries(Profile *profile, const Batch *batch, guint64 weight, guint origin)
{
	guint first_value = 0;
	Record *previous = NULL;
	if (profile->records->len == 0)
		hash_map_reserve(&profile->by_name, batch->entry_count);
	for (const Entry *entry = batch->entries; entry < batch->entries + batch->entry_count;
	     first_value += entry++->value_count) {
		if (entry->dropped)
			continue;
		if (!entry->record && (size_t)(entry - batch->entries) + PREFETCH_DISTANCE < batch->entry_count)
			hash_map_prefetch(&profile->by_name, entry[PREFETCH_DISTANCE].name_hash);
		Record *record =
			entry->record ? entry->record : new_record(profile, entry, is_pseudo(batch, entry), origin);
		add_entry(profile, record, entry,
			  entry->value_count ? &g_array_index(batch->values, ValueCount, first_value) : NULL, weight);
		if (previous)
			previous->successor = record;
		previous = record;
	}
}

static void add_the_rest(Profile *profile, Batch *batch, guint64 weight)
{
	profile->flags |= batch->identity.flags;
	FOR_EACH_STRING(name, batch->target_names)
		if (!hash_map_get(&profile->names, name_hash(name, strlen(name))))
			learn_name(arena_copy(&profile->arena, name, strlen(name)), strlen(name), profile);
	FOR_EACH_STRING(name, batch->vtable_names)
		if (!g_hash_table_contains(profile->vtable_names, name))
			learn_vtable_name(arena_copy(&profile->arena, name, strlen(name)), strlen(name), profile);
	FOR_EACH(GBytes, id, batch->binary_ids)
		g_hash_table_add(profile->binary_ids, g_bytes_ref(id));
	FOR_EACH(TemporalTrace, trace, batch->traces)
		trace->weight = count_add(0, trace->weight, weight);
	profile->traces_seen = count_add(profile->traces_seen, batch->traces_seen, 1);
	temporal_sample(profile->traces, batch->traces, profile->trace_limit);
}

bool profile_add(Profile *profile, Batch *batch, guint64 weight, guint origin, Strings *dropped, GError **error)
{
	if (!learn_function_names(profile, batch, error) || !unpack_vtable_names(batch, error) ||
	    !resolve(profile, batch, error) || !check_counters(profile, batch, dropped, error))
		return false;
	add_entries(profile, batch, weight, origin);
	add_the_rest(profile, batch, weight);
	return true;
}

static void absorb_record(Profile *profile, Record *record)
{
	Entry entry = {
		.name_hash = record->name_hash,
		.structure_hash = record->structure_hash,
		.counters = (const guint8 *)record->counters,
		.counter_count = record->counter_count,
		.bitmap = record->bitmap,
		.bitmap_size = record->bitmap_size,
		.value_count = record->values ? record->values->len : 0,
	};
	memcpy(entry.site_counts, record->site_counts, sizeof entry.site_counts);
	Record *own = find_record(profile, &entry, record->pseudo);
	if (!own) {
		record->namesake = hash_map_get(&profile->by_name, record->name_hash);
		record->successor = NULL;
		hash_map_set(&profile->by_name, record->name_hash, record);
		g_ptr_array_add(profile->records, record);
		return;
	}
	add_entry(profile, own, &entry, record->values ? &g_array_index(record->values, ValueCount, 0) : NULL, 1);
	own->sites_disagree |= record->sites_disagree;
	own->origin = MIN(own->origin, record->origin);
	g_clear_pointer(&record->values, g_array_unref);
}

// The other's records and names move over where they are new, so its memory is taken over too.
void profile_absorb(Profile *profile, Profile *other)
{
	FOR_EACH(Record, record, other->records)
		absorb_record(profile, record);
	g_ptr_array_set_size(other->records, 0);
	for (size_t i = 0; other->names.slots && i <= other->names.mask; i++) {
		const HashSlot *slot = &other->names.slots[i];
		if (slot->value && !hash_map_get(&other->by_name, slot->key))
			hash_map_set(&profile->names, slot->key, slot->value);
	}
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, other->vtable_names);
	for (void *name; g_hash_table_iter_next(&iterator, &name, NULL);)
		g_hash_table_add(profile->vtable_names, name);
	g_hash_table_iter_init(&iterator, other->binary_ids);
	for (void *id; g_hash_table_iter_next(&iterator, &id, NULL);)
		g_hash_table_add(profile->binary_ids, g_bytes_ref(id));
	profile->flags |= other->flags;
	profile->traces_seen = count_add(profile->traces_seen, other->traces_seen, 1);
	temporal_sample(profile->traces, other->traces, profile->trace_limit);
	profile->arena.blocks = g_slist_concat(profile->arena.blocks, g_steal_pointer(&other->arena.blocks));
	profile_free(other);
}

#include "pgo/profile.h"

Profile *profile_new(void)
{
	Profile *profile = g_new0(Profile, 1);
	profile->records = g_ptr_array_new();
	profile->vtable_names = g_hash_table_new(g_str_hash, g_str_equal);
	profile->binary_ids = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
	profile->traces = g_ptr_array_new_with_free_func((GDestroyNotify)temporal_trace_free);
	profile->trace_limit = G_MAXUINT;
	return profile;
}

void profile_free(Profile *profile)
{
	FOR_EACH(Record, record, profile->records)
		g_clear_pointer(&record->values, g_array_unref);
	g_ptr_array_unref(profile->records);
	hash_map_clear(&profile->by_name);
	hash_map_clear(&profile->names);
	hash_map_clear(&profile->name_sections);
	g_hash_table_unref(profile->vtable_names);
	g_hash_table_unref(profile->binary_ids);
	g_ptr_array_unref(profile->traces);
	arena_clear(&profile->arena);
	g_free(profile);
}

void profile_sweep(Profile *profile)
{
	guint kept = 0;
	for (guint i = 0; i < profile->records->len; i++) {
		Record *record = profile->records->pdata[i];
		if (record->dropped)
			g_clear_pointer(&record->values, g_array_unref);
		else
			profile->records->pdata[kept++] = record;
	}
	g_ptr_array_set_size(profile->records, (int)kept);
}

void profile_drop_unrun(Profile *profile)
{
	FOR_EACH(Record, record, profile->records) {
		record->dropped = true;
		for (const Record *same = hash_map_get(&profile->by_name, record->name_hash); same;
		     same = same->namesake)
			record->dropped &= !same->pseudo && record_total(same) == 0;
	}
	profile_sweep(profile);
}

const char *profile_name(const Profile *profile, guint64 hash)
{
	const Record *record = hash_map_get(&profile->by_name, hash);
	return record ? record->name : hash_map_get(&profile->names, hash);
}

Record *profile_find(const Profile *profile, guint64 name, guint64 structure)
{
	Record *record = hash_map_get(&profile->by_name, name);
	while (record && (record->structure_hash != structure || record->dropped))
		record = record->namesake;
	return record;
}

static int compare_records(const void *a, const void *b)
{
	const Record *x = *(const Record *const *)a;
	const Record *y = *(const Record *const *)b;
	return x->name_hash != y->name_hash
		       ? strcmp(x->name, y->name)
		       : (x->structure_hash > y->structure_hash) - (x->structure_hash < y->structure_hash);
}

GPtrArray *profile_sorted(const Profile *profile)
{
	GPtrArray *sorted = g_ptr_array_copy(profile->records, NULL, NULL);
	g_ptr_array_sort(sorted, compare_records);
	return sorted;
}

guint64 record_total(const Record *record)
{
	guint64 total = 0;
	for (guint32 i = 0; !record->pseudo && i < record->counter_count; i++)
		total = count_add(total, record->counters[i], 1);
	return total;
}

guint64 profile_total(const Profile *profile)
{
	guint64 total = 0;
	FOR_EACH(const Record, record, profile->records)
		total = count_add(total, record_total(record), 1);
	return total;
}

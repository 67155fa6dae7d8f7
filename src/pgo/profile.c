#include "pgo/profile.h"

#include "base/files.h"

#define MAX_COUNT (G_MAXUINT64 - 2)
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static guint hash_record(const void *record)
{
	return (guint)((const RecordShape *)record)->name_hash;
}

static gboolean same_record(const void *a, const void *b)
{
	const RecordShape *x = a;
	const RecordShape *y = b;
	return x->name_hash == y->name_hash && x->structure_hash == y->structure_hash;
}

static void record_free(void *pointer)
{
	Record *record = pointer;
	g_clear_pointer(&record->values, g_array_unref);
	g_free(record);
}

Profile *profile_new(void)
{
	Profile *profile = g_new0(Profile, 1);
	profile->records = g_hash_table_new_full(hash_record, same_record, record_free, NULL);
	profile->names = g_string_chunk_new(1 << 16);
	return profile;
}

void profile_free(Profile *profile)
{
	g_hash_table_unref(profile->records);
	g_string_chunk_free(profile->names);
	g_free(profile);
}

guint64 profile_name_hash(const char *name, size_t length)
{
	g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
	g_checksum_update(md5, (const guchar *)name, (gssize)length);
	guint64 digest[2];
	size_t size = sizeof digest;
	g_checksum_get_digest(md5, (guint8 *)digest, &size);
	return GUINT64_FROM_LE(digest[0]);
}

Record *profile_find(const Profile *profile, guint64 name_hash, guint64 structure_hash)
{
	return g_hash_table_lookup(profile->records,
				   &(RecordShape){ .name_hash = name_hash, .structure_hash = structure_hash });
}

Record *profile_record(Profile *profile, const RecordShape *shape, const char *path, GError **error)
{
	Record *record = profile_find(profile, shape->name_hash, shape->structure_hash);
	if (!record) {
		record = g_malloc0(sizeof *record + shape->counter_count * sizeof record->counters[0]);
		record->shape = *shape;
		record->shape.name = g_string_chunk_insert(profile->names, shape->name);
		g_hash_table_add(profile->records, record);
	}
	if (record->shape.counter_count == shape->counter_count &&
	    memcmp(record->shape.site_counts, shape->site_counts, sizeof shape->site_counts) == 0)
		return record;
	fail(error, REHONE_ERROR_INPUT,
	     "%s: the counters of %s do not match those of another function with its name and hash",
	     path_for_user(path), shape->name);
	return NULL;
}

static gboolean never_ran(void *record, void *value G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
	return record_total(record) == 0;
}

void profile_drop_unrun(Profile *profile)
{
	g_hash_table_foreach_remove(profile->records, never_ran, NULL);
}

guint64 count_add(guint64 sum, guint64 count, guint64 weight)
{
	bool fits = g_uint64_checked_mul(&count, count, weight) && g_uint64_checked_add(&sum, sum, count);
	return fits ? MIN(sum, MAX_COUNT) : MAX_COUNT;
}

void record_add_value(Record *record, ValueCount value)
{
	if (!record->values)
		record->values = g_array_new(FALSE, FALSE, sizeof value);
	g_array_append_val(record->values, value);
}

static int compare_sites(const ValueCount *a, const ValueCount *b)
{
	return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->site, b->site);
}

static int compare_by_value(const void *a, const void *b)
{
	const ValueCount *x = a;
	const ValueCount *y = b;
	return compare_sites(x, y) ? compare_sites(x, y) : COMPARE(x->value, y->value);
}

static int compare_by_count(const void *a, const void *b)
{
	const ValueCount *x = a;
	const ValueCount *y = b;
	return compare_sites(x, y) || x->count == y->count ? compare_by_value(x, y) : COMPARE(y->count, x->count);
}

void record_settle_values(Record *record)
{
	if (!record->values)
		return;
	g_array_sort(record->values, compare_by_value);
	ValueCount *values = &g_array_index(record->values, ValueCount, 0);
	guint last = 0;
	for (guint i = 1; i < record->values->len; i++) {
		if (compare_by_value(&values[last], &values[i]) == 0)
			values[last].count = count_add(values[last].count, values[i].count, 1);
		else
			values[++last] = values[i];
	}
	g_array_set_size(record->values, last + 1);
	g_array_sort(record->values, compare_by_count);
}

guint64 record_total(const Record *record)
{
	guint64 total = 0;
	for (guint32 i = 0; i < record->shape.counter_count; i++)
		total = count_add(total, record->counters[i], 1);
	return total;
}

#include "pgo/indexed.h"

#include "base/files.h"
#include "pgo/bytes.h"
#include "pgo/names.h"
#include "pgo/summary.h"
#include "pgo/values.h"

typedef struct {
	const Profile *profile;
	GByteArray *file;
	unsigned version;
} Writer;

static int compare_within_bucket(const void *a, const void *b)
{
	const Record *x = *(const Record *const *)a;
	const Record *y = *(const Record *const *)b;
	if (x->name_hash != y->name_hash)
		return x->name_hash < y->name_hash ? -1 : 1;
	return (x->structure_hash > y->structure_hash) - (x->structure_hash < y->structure_hash);
}

// A counting sort. @ends gets, for each bucket, where its records end.
static const Record **sort_into_buckets(const GPtrArray *records, guint64 mask, guint *ends)
{
	FOR_EACH(const Record, record, records)
		ends[record->name_hash & mask]++;
	for (guint64 bucket = 0, start = 0; bucket <= mask; bucket++) {
		guint count = ends[bucket];
		ends[bucket] = (guint)start;
		start += count;
	}
	const Record **sorted = g_new(const Record *, records->len + 1);
	FOR_EACH(const Record, record, records)
		sorted[ends[record->name_hash & mask]++] = record;
	return sorted;
}

static void write_record(const Writer *writer, const Record *record)
{
	GByteArray *file = writer->file;
	put_words(file, (guint64[]){ record->structure_hash, record->counter_count }, 2);
	put_words(file, record->counters, record->counter_count);
	if (writer->version >= INDEXED_BITMAPS) {
		put_u64(file, record->bitmap_size);
		for (guint32 i = 0; i < record->bitmap_size; i++)
			put_u64(file, record->bitmap[i]);
	}
	values_write(record, writer->version >= INDEXED_VTABLES ? VALUE_KIND_COUNT : VALUE_VTABLE, file);
}

// Returns the number of names.
static guint16 write_bucket(const Writer *writer, const Record **records, const Record **end)
{
	GByteArray *file = writer->file;
	if (end - records > 1)
		qsort(records, (size_t)(end - records), sizeof *records, compare_within_bucket);
	size_t count_field = file->len;
	put_u16(file, 0);
	guint16 names = 0;
	for (; records < end; names++) {
		const Record *first = *records;
		size_t length = strlen(first->name);
		put_words(file, (guint64[]){ first->name_hash, length, 0 }, 3);
		size_t size_field = file->len - sizeof(guint64);
		put_bytes(file, first->name, length);
		size_t start = file->len;
		while (records < end && (*records)->name_hash == first->name_hash)
			write_record(writer, *records++);
		patch_u64(file, size_field, file->len - start);
	}
	memcpy(file->data + count_field, &(guint16){ GUINT16_TO_LE(names) }, sizeof names);
	return names;
}

// Returns where the table of buckets starts.
static size_t write_table(const Writer *writer)
{
	GByteArray *file = writer->file;
	const GPtrArray *records = writer->profile->records;
	guint64 bucket_count = G_GUINT64_CONSTANT(1) << g_bit_storage(records->len * 4UL / 3);
	g_autofree guint *ends = g_new0(guint, bucket_count);
	g_autofree const Record **sorted = sort_into_buckets(records, bucket_count - 1, ends);
	g_autofree guint64 *offsets = g_new0(guint64, bucket_count);
	guint64 name_count = 0;
	for (guint64 bucket = 0, start = 0; bucket < bucket_count; start = ends[bucket++]) {
		if (ends[bucket] > start) {
			// The records lie all over memory.
			__builtin_prefetch(sorted[MIN(start + 16, records->len - 1)]);
			__builtin_prefetch(sorted[MIN(start + 8, records->len - 1)]->name);
			offsets[bucket] = file->len;
			name_count += write_bucket(writer, sorted + start, sorted + ends[bucket]);
		}
	}
	put_padding(file, 0);
	size_t start = file->len;
	put_words(file, (guint64[]){ bucket_count, name_count }, 2);
	put_words(file, offsets, bucket_count);
	return start;
}

static void write_binary_ids(const Writer *writer)
{
	g_autoptr(GList) ids = g_list_sort(g_hash_table_get_keys(writer->profile->binary_ids), g_bytes_compare);
	for (const GList *id = ids; id; id = id->next) {
		put_u64(writer->file, g_bytes_get_size(id->data));
		put_bytes(writer->file, g_bytes_get_data(id->data, NULL), g_bytes_get_size(id->data));
		put_padding(writer->file, 0);
	}
}

static void write_vtable_names(const Writer *writer)
{
	g_autofree const char **keys =
		(const char **)g_hash_table_get_keys_as_array(writer->profile->vtable_names, NULL);
	g_autoptr(Strings) names = strings_from(keys);
	strings_sort(names);
	names_write(names, writer->file);
}

// A section that starts with its size.
static void write_sized(const Writer *writer, size_t offset_field, void (*write)(const Writer *writer))
{
	size_t start = writer->file->len;
	patch_u64(writer->file, offset_field, start);
	put_u64(writer->file, 0);
	write(writer);
	patch_u64(writer->file, start, writer->file->len - start - sizeof(guint64));
	put_padding(writer->file, 0);
}

static void write_traces(const Writer *writer, size_t offset_field)
{
	const Profile *profile = writer->profile;
	patch_u64(writer->file, offset_field, writer->file->len);
	put_words(writer->file, (guint64[]){ profile->traces->len, profile->traces_seen }, 2);
	FOR_EACH(const TemporalTrace, trace, profile->traces) {
		put_words(writer->file, (guint64[]){ trace->weight, trace->functions->len }, 2);
		put_words(writer->file, (const guint64 *)(void *)trace->functions->data, trace->functions->len);
	}
}

// Reserves a header field that the version may lack, and returns where it is.
static size_t reserve_offset(const Writer *writer, unsigned since)
{
	if (writer->version >= since)
		put_u64(writer->file, 0);
	return writer->file->len - sizeof(guint64);
}

GBytes *indexed_write(const Profile *profile, unsigned version)
{
	guint64 flags = profile->flags & ~(version >= INDEXED_TRACES ? 0 : FLAG_TEMPORAL);
	// Pages that are never written cost nothing, and growing would copy.
	GByteArray *file = g_byte_array_sized_new(MIN(profile->records->len, 1U << 22) * 256);
	Writer writer = { profile, file, version };
	put_words(file, (guint64[]){ INDEXED_MAGIC, version | flags, 0, 0 }, 4);
	size_t table_field = reserve_offset(&writer, 0);
	reserve_offset(&writer, INDEXED_MEMPROF);
	size_t binary_ids_field = reserve_offset(&writer, INDEXED_BINARY_IDS);
	size_t traces_field = reserve_offset(&writer, INDEXED_TRACES);
	size_t vtable_names_field = reserve_offset(&writer, INDEXED_VTABLES);

	indexed_summary_write(profile, false, file);
	if (flags & FLAG_CONTEXT_SENSITIVE)
		indexed_summary_write(profile, true, file);
	size_t table = write_table(&writer);
	patch_u64(file, table_field, table);
	if (version >= INDEXED_BINARY_IDS)
		write_sized(&writer, binary_ids_field, write_binary_ids);
	if (version >= INDEXED_VTABLES)
		write_sized(&writer, vtable_names_field, write_vtable_names);
	if (flags & FLAG_TEMPORAL)
		write_traces(&writer, traces_field);
	return g_byte_array_free_to_bytes(file);
}

bool indexed_save(const Profile *profile, unsigned version, const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = indexed_write(profile, version);
	return file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

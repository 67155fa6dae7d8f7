#include "pgo/indexed.h"

#include "base/files.h"
#include "pgo/bytes.h"
#include "pgo/summary.h"
#include "pgo/values.h"

typedef struct {
	GByteArray *file;
	unsigned version;
	Record **next;
	Record **end;
	guint64 bucket_mask;
} Writer;

static guint64 bucket_of(const Record *record, guint64 bucket_mask)
{
	return record->shape.name_hash & bucket_mask;
}

// The order depends on the records alone, so equal profiles give equal files.
static int compare_records(const void *a, const void *b, void *bucket_mask)
{
	const Record *x = *(const Record *const *)a;
	const Record *y = *(const Record *const *)b;
	guint64 mask = *(const guint64 *)bucket_mask;
	if (bucket_of(x, mask) != bucket_of(y, mask))
		return bucket_of(x, mask) < bucket_of(y, mask) ? -1 : 1;
	if (x->shape.name_hash != y->shape.name_hash)
		return x->shape.name_hash < y->shape.name_hash ? -1 : 1;
	return (x->shape.structure_hash > y->shape.structure_hash) -
	       (x->shape.structure_hash < y->shape.structure_hash);
}

static void write_record(const Writer *writer, Record *record)
{
	put_u64(writer->file, record->shape.structure_hash);
	put_u64(writer->file, record->shape.counter_count);
	for (guint32 i = 0; i < record->shape.counter_count; i++)
		put_u64(writer->file, record->counters[i]);
	if (writer->version >= INDEXED_BITMAPS)
		put_u64(writer->file, 0);
	values_write(record, writer->version >= INDEXED_VTABLES ? VALUE_KIND_COUNT : VALUE_VTABLE, writer->file);
}

// Writes all the records that share the next one's name.
static void write_name(Writer *writer)
{
	GByteArray *file = writer->file;
	const RecordShape *shape = &(*writer->next)->shape;
	put_u64(file, shape->name_hash);
	put_u64(file, strlen(shape->name));
	size_t size_field = file->len;
	put_u64(file, 0);
	put_bytes(file, shape->name, strlen(shape->name));
	size_t start = file->len;
	while (writer->next < writer->end && (*writer->next)->shape.name_hash == shape->name_hash)
		write_record(writer, *writer->next++);
	patch_u64(file, size_field, file->len - start);
}

// Returns where the table of buckets starts.
static size_t write_table(Writer *writer)
{
	GByteArray *file = writer->file;
	g_autofree guint64 *offsets = g_new0(guint64, writer->bucket_mask + 1);
	guint64 name_count = 0;
	while (writer->next < writer->end) {
		guint64 bucket = bucket_of(*writer->next, writer->bucket_mask);
		offsets[bucket] = file->len;
		put_u16(file, 0);
		guint16 names = 0;
		for (; writer->next < writer->end && bucket_of(*writer->next, writer->bucket_mask) == bucket; names++)
			write_name(writer);
		memcpy(file->data + offsets[bucket], &(guint16){ GUINT16_TO_LE(names) }, sizeof names);
		name_count += names;
	}
	put_padding(file, 0);
	size_t start = file->len;
	put_u64(file, writer->bucket_mask + 1);
	put_u64(file, name_count);
	for (guint64 bucket = 0; bucket <= writer->bucket_mask; bucket++)
		put_u64(file, offsets[bucket]);
	return start;
}

// Reserves a header field that the version may lack, and returns where it is.
static size_t reserve_offset(const Writer *writer, unsigned since)
{
	if (writer->version >= since)
		put_u64(writer->file, 0);
	return writer->file->len - sizeof(guint64);
}

static void write_empty_section(const Writer *writer, unsigned since, size_t offset_field)
{
	if (writer->version >= since) {
		patch_u64(writer->file, offset_field, writer->file->len);
		put_u64(writer->file, 0);
	}
}

bool indexed_write(Profile *profile, unsigned version, const char *path, GError **error)
{
	g_autoptr(GPtrArray) records = g_ptr_array_sized_new(g_hash_table_size(profile->records) + 1);
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, profile->records);
	for (void *record; g_hash_table_iter_next(&iterator, &record, NULL);)
		g_ptr_array_add(records, record);
	guint64 bucket_mask = (G_GUINT64_CONSTANT(1) << g_bit_storage(records->len * 4UL / 3)) - 1;
	g_ptr_array_sort_with_data(records, compare_records, &bucket_mask);

	g_autoptr(GByteArray) file = g_byte_array_new();
	Writer writer = { file, version, (Record **)records->pdata, (Record **)records->pdata + records->len,
			  bucket_mask };
	put_u64(file, INDEXED_MAGIC);
	put_u64(file, version | profile->flags);
	put_u64(file, 0);
	put_u64(file, 0); // Names are hashed with MD5.
	size_t table_field = reserve_offset(&writer, 0);
	reserve_offset(&writer, INDEXED_MEMPROF);
	size_t binary_ids_field = reserve_offset(&writer, INDEXED_BINARY_IDS);
	reserve_offset(&writer, INDEXED_TRACES);
	size_t vtable_names_field = reserve_offset(&writer, INDEXED_VTABLES);

	summary_write(records, file);
	size_t table = write_table(&writer);
	patch_u64(file, table_field, table);
	write_empty_section(&writer, INDEXED_BINARY_IDS, binary_ids_field);
	write_empty_section(&writer, INDEXED_VTABLES, vtable_names_field);
	return file_write(path, file->data, file->len, error);
}

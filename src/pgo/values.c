#include "pgo/values.h"

#include "pgo/bytes.h"

enum {
	MAX_VALUES_PER_SITE = 255,
};

// The values of one kind.
typedef struct {
	guint32 kind;
	guint32 site_count;
	const guint8 *lengths;
	Cursor pairs;
} KindBlock;

static Cursor open_blob(Cursor *file, guint32 *kind_count)
{
	Cursor size_field = *file;
	Cursor blob = cursor_take(file, cursor_u32(&size_field), 1);
	cursor_u32(&blob);
	*kind_count = cursor_u32(&blob);
	return blob;
}

static bool read_block(Cursor *blob, KindBlock *block)
{
	block->kind = cursor_u32(blob);
	block->site_count = cursor_u32(blob);
	block->lengths = cursor_bytes(blob, block->site_count + padding8(block->site_count));
	guint64 pair_count = 0;
	for (guint32 site = 0; block->lengths && site < block->site_count; site++)
		pair_count += block->lengths[site];
	block->pairs = cursor_take(blob, pair_count, 2 * sizeof(guint64));
	return block->lengths && !blob->broken && block->kind < VALUE_KIND_COUNT;
}

bool values_read_shape(Cursor file, RecordShape *shape)
{
	guint32 kind_count;
	Cursor blob = open_blob(&file, &kind_count);
	for (KindBlock block; kind_count > 0; kind_count--) {
		if (!read_block(&blob, &block))
			return false;
		shape->site_counts[block.kind] = block.site_count;
	}
	return !blob.broken;
}

bool values_read(Record *record, Cursor *file, guint64 weight, AddressNamer *name, void *context)
{
	guint32 kind_count;
	Cursor blob = open_blob(file, &kind_count);
	for (KindBlock block; kind_count > 0; kind_count--) {
		if (!read_block(&blob, &block) || block.site_count != record->shape.site_counts[block.kind])
			return false;
		for (guint32 site = 0; site < block.site_count; site++) {
			for (guint8 i = 0; i < block.lengths[site]; i++) {
				guint64 value = cursor_u64(&block.pairs);
				guint64 count = count_add(0, cursor_u64(&block.pairs), weight);
				if (name && block.kind != VALUE_MEMORY_SIZE)
					value = name(value, context);
				record_add_value(record, (ValueCount){ (guint16)block.kind, site, value, count });
			}
		}
	}
	return !blob.broken;
}

static void write_block(const Record *record, guint32 kind, GByteArray *file)
{
	guint32 site_count = record->shape.site_counts[kind];
	put_u32(file, kind);
	put_u32(file, site_count);
	size_t lengths = file->len;
	for (guint32 site = 0; site < site_count; site++)
		put_bytes(file, "", 1);
	put_padding(file, lengths);
	for (guint i = 0; record->values && i < record->values->len; i++) {
		const ValueCount *value = &g_array_index(record->values, ValueCount, i);
		if (value->kind == kind && file->data[lengths + value->site] < MAX_VALUES_PER_SITE) {
			file->data[lengths + value->site]++;
			put_u64(file, value->value);
			put_u64(file, value->count);
		}
	}
}

void values_write(Record *record, unsigned kind_count, GByteArray *file)
{
	record_settle_values(record);
	size_t start = file->len;
	put_u64(file, 0);
	guint32 written = 0;
	for (guint32 kind = 0; kind < kind_count; kind++) {
		if (record->shape.site_counts[kind] > 0) {
			write_block(record, kind, file);
			written++;
		}
	}
	patch_u32(file, start, (guint32)(file->len - start));
	patch_u32(file, start + sizeof(guint32), written);
}

// An LLVM instrumentation profile in memory: the sum of all that was added to it.
#pragma once

#include "base/error.h"

// The upper half of a file's version word.
#define PROFILE_FLAG_IR (G_GUINT64_CONSTANT(1) << 56)
#define PROFILE_VERSION_MASK G_GUINT64_CONSTANT(0xffffffff)

typedef enum {
	VALUE_CALL_TARGET,
	VALUE_MEMORY_SIZE,
	VALUE_VTABLE,
	VALUE_KIND_COUNT,
} ValueKind;

// How often one value was seen at one site.
typedef struct {
	guint16 kind;
	guint32 site;
	guint64 value;
	guint64 count;
} ValueCount;

// What tells records apart, and what those of one function must agree on.
typedef struct {
	guint64 name_hash;
	guint64 structure_hash;
	const char *name;
	guint32 counter_count;
	guint32 site_counts[VALUE_KIND_COUNT];
} RecordShape;

typedef struct {
	RecordShape shape;
	GArray *values; // ValueCount, in any order and with repeats; or NULL.
	guint64 counters[];
} Record;

typedef struct {
	guint64 flags;
	GHashTable *records; // A set of Record.
	GStringChunk *names;
} Profile;

Profile *profile_new(void);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

// The first eight bytes of the name's MD5.
guint64 profile_name_hash(const char *name, size_t length);
Record *profile_find(const Profile *profile, guint64 name_hash, guint64 structure_hash);
// The record to add counts to; a new one starts at zero. Fails, naming @path, if the one there has another shape.
Record *profile_record(Profile *profile, const RecordShape *shape, const char *path, GError **error);
// Forgets the functions that never ran, so that a compiler treats them as unknown and not as cold.
void profile_drop_unrun(Profile *profile);

// Sums saturate, below the values to which LLVM gives a special meaning.
guint64 count_add(guint64 sum, guint64 count, guint64 weight);
void record_add_value(Record *record, ValueCount value);
// Sums repeated values, and sorts by kind, site and falling count.
void record_settle_values(Record *record);
guint64 record_total(const Record *record);

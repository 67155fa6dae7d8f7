// What the raw, indexed and text forms of LLVM's instrumentation profiles have in common.
#pragma once

#include "base/error.h"

#define RAW_MAGIC_64 G_GUINT64_CONSTANT(0xff6c70726f667281)
#define RAW_MAGIC_32 G_GUINT64_CONSTANT(0xff6c70726f665281)
#define INDEXED_MAGIC G_GUINT64_CONSTANT(0x8169666f72706cff)

// A file's version word has the version in its lower half, and these in its upper.
#define VERSION_MASK G_GUINT64_CONSTANT(0xffffffff)
#define FLAG_LOOP_ENTRIES (G_GUINT64_CONSTANT(1) << 55)
#define FLAG_IR (G_GUINT64_CONSTANT(1) << 56) // Clear for clang's front end.
#define FLAG_CONTEXT_SENSITIVE (G_GUINT64_CONSTANT(1) << 57)
#define FLAG_ENTRY_FIRST (G_GUINT64_CONSTANT(1) << 58)
#define FLAG_CORRELATED (G_GUINT64_CONSTANT(1) << 59)
#define FLAG_BYTE_COVERAGE (G_GUINT64_CONSTANT(1) << 60)
#define FLAG_ENTRY_ONLY (G_GUINT64_CONSTANT(1) << 61)
#define FLAG_MEMPROF (G_GUINT64_CONSTANT(1) << 62)
#define FLAG_TEMPORAL (G_GUINT64_CONSTANT(1) << 63)
// Where these differ, counters mean different things.
#define FLAGS_OF_KIND (FLAG_IR | FLAG_LOOP_ENTRIES | FLAG_ENTRY_FIRST | FLAG_BYTE_COVERAGE | FLAG_ENTRY_ONLY)
#define FLAGS_KNOWN (FLAGS_OF_KIND | FLAG_CONTEXT_SENSITIVE | FLAG_TEMPORAL)

// In the structure hash of a context-sensitive record.
#define HASH_CONTEXT_SENSITIVE (G_GUINT64_CONSTANT(1) << 60)

// A first counter above the greatest count marks a function as warm, or with all bits set as hot.
#define GREATEST_COUNT (G_MAXUINT64 - 2)

enum {
	INDEXED_OLDEST_WRITTEN = 4,
	INDEXED_NEWEST = 13,
	// The first version with each part.
	INDEXED_SEVERAL_RECORDS = 2,
	INDEXED_VALUES = 3,
	INDEXED_SUMMARY = 4,
	INDEXED_MEMPROF = 8,
	INDEXED_BINARY_IDS = 9,
	INDEXED_TRACES = 10,
	INDEXED_BITMAPS = 11,
	INDEXED_VTABLES = 12,
};

typedef enum {
	VALUE_CALL_TARGET,
	VALUE_MEMORY_SIZE,
	VALUE_VTABLE,
	VALUE_KIND_COUNT,
} ValueKind;

// How often one value was seen at one site. A call target or a vtable is the hash of its name, or 0 if unknown.
typedef struct {
	guint64 value;
	guint64 count;
	guint32 site;
	guint16 kind;
	guint16 rank; // Tells equal values of one site apart: 0 for the commonest.
} ValueCount;

// The functions of one run, in the order of their first calls.
typedef struct {
	guint64 weight;
	GArray *functions; // The hashes of their names.
} TemporalTrace;

TemporalTrace *temporal_trace_new(guint64 weight);
void temporal_trace_free(TemporalTrace *trace);

// The first eight bytes of the name's MD5.
guint64 name_hash(const char *name, size_t length);
// "IR", "front-end", "IR, entry first" and so on.
char *flags_describe(guint64 flags);
// Refuses, by name, what rehone does not handle.
bool flags_check(guint64 flags, const char *path, GError **error);

// Sums saturate.
static inline guint64 count_add(guint64 sum, guint64 count, guint64 weight)
{
	bool fits = g_uint64_checked_mul(&count, count, weight) && g_uint64_checked_add(&sum, sum, count);
	return fits ? MIN(sum, GREATEST_COUNT) : GREATEST_COUNT;
}

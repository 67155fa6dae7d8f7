// An LLVM instrumentation profile in memory: the sum of all that was added to it, in whatever order.
#pragma once

#include "pgo/batch.h"
#include "pgo/hash_map.h"

// One function. Records of one name and structure hash that cannot be added up are rivals, and stay apart.
struct Record {
	guint64 name_hash;
	guint64 structure_hash;
	Record *successor; // What followed it in the last input, and so is likely to in the next.
	guint32 counter_count;
	guint32 site_counts[VALUE_KIND_COUNT];
	guint32 bitmap_size;
	guint32 origin; // The first input that it was in.
	bool pseudo; // It has no counts, only a mark as hot or warm.
	bool sites_disagree; // Two inputs gave it different numbers of value sites, or bitmaps of different sizes.
	bool dropped;
	const char *name;
	Record *namesake; // The next with the same name.
	guint8 *bitmap;
	GArray *values; // ValueCount, or NULL.
	guint64 counters[];
};

typedef struct {
	guint64 flags;
	GPtrArray *records; // Record, in no fixed order.
	HashMap by_name; // The first Record of each name.
	HashMap names; // Of functions and vtables that may have no record, by their hash.
	HashMap name_sections; // The hashes of those that have been read.
	GHashTable *vtable_names;
	GHashTable *binary_ids; // GBytes
	GPtrArray *traces; // TemporalTrace
	guint64 traces_seen;
	guint trace_limit; // Beyond this many, they are sampled.
	Arena arena;
} Profile;

Profile *profile_new(void);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

// Adds all of @batch with its counts times @weight, or fails and adds none of it. @origin numbers the input.
// A function with a corrupt counter is an error, unless @dropped is not NULL: then it is left out and named there.
bool profile_add(Profile *profile, Batch *batch, guint64 weight, guint origin, Strings *dropped, GError **error);
// Adds all of @other, and frees it.
void profile_absorb(Profile *profile, Profile *other);
// Removes the records that are marked as dropped.
void profile_sweep(Profile *profile);
// Forgets the names whose counts are all zero, so that a compiler treats them as unknown and not as cold.
void profile_drop_unrun(Profile *profile);

// The name of a function or a vtable, or NULL.
const char *profile_name(const Profile *profile, guint64 hash);
// The first record with this name and structure, or NULL.
Record *profile_find(const Profile *profile, guint64 name, guint64 structure);
// The records by name and then by structure hash.
GPtrArray *profile_sorted(const Profile *profile);
guint64 profile_total(const Profile *profile);
guint64 record_total(const Record *record);

// Adds many inputs up to one profile. The result does not depend on their order, or on the number of threads.
#pragma once

#include "pgo/profile.h"
#include "pgo/sources.h"

// What to do about an input that cannot be read, as llvm-profdata names it.
typedef enum {
	FAIL_IF_ANY,
	FAIL_IF_ALL,
} FailureMode;

typedef struct {
	guint threads; // 0 for one on each core.
	FailureMode failure_mode;
	bool drop_bad_functions; // Those with a corrupt counter, and the lesser of two that do not fit together.
	guint trace_limit;
	GHashTable *only; // The names that are taken from a directory or an archive; NULL for all.
} MergeOptions;

// As in LLVM.
#define DEFAULT_TRACE_LIMIT 100

// A file that went in.
typedef struct {
	char *name;
	Identity identity;
} Merged;

typedef struct {
	Profile *profile;
	GArray *files; // Merged, by their number as an origin.
	// What is not in the profile, each sorted:
	Strings *bad_files; // With the reason.
	Strings *bad_functions; // Likewise.
	Strings *empty_files;
	Strings *other_files; // Those in a directory or an archive that are not profiles.
} Merge;

// Fails if the inputs are of different kinds, or hold no function at all.
Merge *merge_inputs(const GArray *inputs, const MergeOptions *options, GError **error);
void merge_free(Merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merge, merge_free)

// The files behind a merge's inputs, which may be directories and archives. Several threads take them in turn.
#pragma once

#include "base/error.h"
#include "base/lists.h"

// A path as the user gave it.
typedef struct {
	char *path;
	guint64 weight;
} Input;

// An array that owns its Inputs.
GArray *inputs_new(void);
void inputs_add(GArray *inputs, const char *path, guint64 weight);
// WEIGHT,PATH
bool inputs_add_weighted(GArray *inputs, const char *text, GError **error);
// A file with a PATH or a WEIGHT,PATH on each line.
bool inputs_add_listed(GArray *inputs, const char *path, GError **error);

// One file, in a buffer that its thread uses again. It is read and not mapped, so it cannot shrink under us.
typedef struct {
	char *name;
	guint64 weight;
	bool named; // By the user, and not just found in a directory or an archive.
	guint8 *data;
	size_t size;
	size_t capacity;
	GError *error; // If it could not be read.
} Source;

void source_clear(Source *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

typedef struct Sources Sources;

// @only is a set of the names to take from a directory or an archive, or NULL.
Sources *sources_new(const GArray *inputs, GHashTable *only);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

// How many threads they can keep busy.
guint sources_breadth(const Sources *sources);
// Returns false when there are no more.
bool sources_next(Sources *sources, Source *source);

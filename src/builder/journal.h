// The record of the compiles and links that passed through the shim. shim/session.h gives the fields.
#pragma once

#include "base/fields.h"
#include "elf/objects.h"
#include "shim/session.h"

// Each record is a Strings of fields. Where a file was built again, only the last record stays.
typedef struct {
	GPtrArray *compiles;
	GPtrArray *links;
	GHashTable *objects; // Compile records by the hash of their output.
} Journal;

// A session in which nothing was built has an empty one.
Journal *journal_load(const char *session);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

bool journal_append(const char *session, const Strings *record, GError **error);
// The compile that made @object, wherever that has been moved since; or NULL.
const Strings *journal_find_object(const Journal *journal, const Object *object);

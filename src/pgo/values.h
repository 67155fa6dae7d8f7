// A record's value profiles, in the layout that raw and indexed files share.
#pragma once

#include "base/cursor.h"
#include "pgo/profile.h"

// Turns the address of a function or a vtable into the hash of its name.
typedef guint64 AddressNamer(guint64 address, void *context);

// Fills in @shape's site counts from the blob at @file, which is not consumed.
bool values_read_shape(Cursor file, RecordShape *shape);
// Consumes one blob and adds it to @record. @name may be NULL.
bool values_read(Record *record, Cursor *file, guint64 weight, AddressNamer *name, void *context);
// Appends one blob, with the first @kind_count kinds.
void values_write(Record *record, unsigned kind_count, GByteArray *file);

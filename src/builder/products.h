// Tells what an earlier build left in a tree from the files that the project ships ready-made.
#pragma once

#include "base/tree.h"
#include "elf/objects.h"

// A time at which every build system takes a file to be out of date.
#define LONG_AGO ((struct timespec){ .tv_sec = 1 })

typedef enum {
	PRODUCT_NONE,
	PRODUCT_OBJECTS, // An object or a static library, all compiled from sources in the tree.
	PRODUCT_POSSIBLE, // Any other program, library or libtool file.
} ProductKind;

// Adds to the set @names the name of every file below @root.
void products_add_source_names(GHashTable *names, const char *root);
// Whether @object was compiled from a C or C++ file with one of @source_names.
bool products_is_own(const Object *object, GHashTable *source_names);
ProductKind products_classify(const TreeEntry *entry, GHashTable *source_names);
bool products_set_time(const char *path, struct timespec time);

// Directory trees. Symbolic links are never followed.
#pragma once

#include "base/error.h"
#include "base/lists.h"

#include <sys/stat.h>

typedef struct {
	const char *path;
	const char *relative; // To the root of the walk.
	const char *name;
	struct stat status;
	bool prune; // Set by a visitor that does not want to enter this directory.
} TreeEntry;

// Returns false, with @error set, to end the walk.
typedef bool TreeVisitor(TreeEntry *entry, void *context, GError **error);

// Visits all that lies below @root, by name, a directory before its contents. A directory that is absent or cannot
// be read counts as empty.
bool tree_walk(const char *root, TreeVisitor *visit, void *context, GError **error);
// The relative paths of all but the directories, sorted.
Strings *tree_files(const char *root);
// The names in one directory, sorted.
Strings *directory_names(const char *path);
// Removes a file or a whole tree. One that is absent is no error.
bool tree_remove(const char *path, GError **error);
// Leaves @path as an empty directory.
bool tree_reset(const char *path, GError **error);

typedef struct {
	const char *from;
	const char *to;
} TreeCopy;

// A visitor for a walk from `from`, with a TreeCopy as its context.
bool tree_copy_entry(TreeEntry *entry, void *tree_copy, GError **error);
// Replaces @to with a copy of all of @from.
bool tree_copy(const char *from, const char *to, GError **error);

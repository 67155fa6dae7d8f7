// Reads the files in a zip or a tar archive, compressed or not, one after another. Nothing is unpacked to disk.
// libarchive takes several milliseconds to load, so it is loaded only when an archive is met.
#pragma once

#include "base/error.h"

typedef struct Archive Archive;

// Whether a file that starts so is an archive, or is compressed.
bool archive_is_one(const guint8 *head, size_t size);
Archive *archive_open(const char *path, GError **error);
void archive_close(Archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_close)

typedef struct {
	const char *name;
	guint64 size;
	bool is_file;
	bool is_directory;
} ArchiveMember;

// Returns false at the end, or with @error set.
bool archive_next_member(Archive *archive, ArchiveMember *member, GError **error);
// The same for regular files alone, and returns the name.
const char *archive_next(Archive *archive, GError **error);
// Reads more of that file. Returns the number of bytes, 0 at its end, or -1 with @error set.
gssize archive_read(Archive *archive, void *buffer, size_t size, GError **error);

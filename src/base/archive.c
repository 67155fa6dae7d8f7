#include "base/archive.h"

#include "base/library.h"

#include <archive.h>
#include <archive_entry.h>

#define LIBRARY "libarchive.so.13"

#define FOR_EACH_FUNCTION(X)                                                                                           \
	X(archive_entry_filetype)                                                                                      \
	X(archive_entry_hardlink)                                                                                      \
	X(archive_entry_pathname)                                                                                      \
	X(archive_entry_size)                                                                                          \
	X(archive_entry_size_is_set)                                                                                   \
	X(archive_error_string)                                                                                        \
	X(archive_read_data)                                                                                           \
	X(archive_read_free)                                                                                           \
	X(archive_read_new)                                                                                            \
	X(archive_read_next_header)                                                                                    \
	X(archive_read_open_filename)                                                                                  \
	X(archive_read_support_filter_all)                                                                             \
	X(archive_read_support_format_raw)                                                                             \
	X(archive_read_support_format_tar)                                                                             \
	X(archive_read_support_format_zip)

DEFINE_LIBRARY(LIBRARY, FOR_EACH_FUNCTION)

struct Archive {
	char *path;
	struct archive *handle;
	guint64 bytes_left; // Of the member, by its header.
};

bool archive_is_one(const guint8 *head, size_t size)
{
	static const struct {
		size_t offset;
		const char *magic;
	} marks[] = { { 0, "PK\3\4" },
		      { 0, "PK\5\6" },
		      { 0, "\x1f\x8b" },
		      { 0, "\xfd"
			   "7zXZ" },
		      { 0, "\x28\xb5\x2f\xfd" },
		      { 4, "1AY&SY" },
		      { 257, "ustar" } };
	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		if (size >= marks[i].offset + strlen(marks[i].magic) &&
		    memcmp(head + marks[i].offset, marks[i].magic, strlen(marks[i].magic)) == 0)
			return true;
	return false;
}

static bool fail_reading(const Archive *archive, GError **error)
{
	const char *cause = library.archive_error_string(archive->handle);
	return fail(error, REHONE_ERROR_INPUT, "%s is a damaged archive: %s", archive->path,
		    cause ? cause : "it is cut short");
}

Archive *archive_open(const char *path, GError **error)
{
	if (!library_load()) {
		fail(error, REHONE_ERROR_FAILED, "reading %s needs " LIBRARY ". On Debian, install libarchive13", path);
		return NULL;
	}
	g_autoptr(Archive) archive = g_new(Archive, 1);
	*archive = (Archive){ g_strdup(path), library.archive_read_new(), 0 };
	library.archive_read_support_filter_all(archive->handle);
	library.archive_read_support_format_zip(archive->handle);
	library.archive_read_support_format_tar(archive->handle);
	// One file that is merely compressed.
	library.archive_read_support_format_raw(archive->handle);
	bool opened = library.archive_read_open_filename(archive->handle, path, 1 << 18) == ARCHIVE_OK;
	return opened || fail_reading(archive, error) ? g_steal_pointer(&archive) : NULL;
}

void archive_close(Archive *archive)
{
	library.archive_read_free(archive->handle);
	g_free(archive->path);
	g_free(archive);
}

bool archive_next_member(Archive *archive, ArchiveMember *member, GError **error)
{
	struct archive_entry *entry;
	int status = library.archive_read_next_header(archive->handle, &entry);
	// A warning is about a name that the locale cannot show.
	if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
		return status != ARCHIVE_EOF && fail_reading(archive, error);
	*member = (ArchiveMember){
		.name = library.archive_entry_pathname(entry) ? library.archive_entry_pathname(entry) : "?",
		.size = (guint64)library.archive_entry_size(entry),
		.is_file = library.archive_entry_filetype(entry) == AE_IFREG && !library.archive_entry_hardlink(entry),
		.is_directory = library.archive_entry_filetype(entry) == AE_IFDIR,
	};
	archive->bytes_left = library.archive_entry_size_is_set(entry) ? member->size : G_MAXUINT64;
	return true;
}

const char *archive_next(Archive *archive, GError **error)
{
	for (ArchiveMember member = { 0 }; archive_next_member(archive, &member, error);)
		if (member.is_file)
			return member.name;
	return NULL;
}

gssize archive_read(Archive *archive, void *buffer, size_t size, GError **error)
{
	la_ssize_t count = library.archive_read_data(archive->handle, buffer, size);
	if (count > 0 && (guint64)count > archive->bytes_left) {
		fail(error, REHONE_ERROR_INPUT, "%s is a damaged archive: a member is larger than its header says",
		     archive->path);
		return -1;
	}
	archive->bytes_left -= (guint64)MAX(count, 0);
	return count >= 0 || fail_reading(archive, error) ? count : -1;
}

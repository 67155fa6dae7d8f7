#include "target/mirror.h"

#include "agent/wire.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/tree.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

struct Mirror {
	AgentLink *link;
	char *folder; // All of ours on the target.
	char *prefix;
	char *here; // Our current directory.
	bool unsent;
	GHashTable *stamps; // For each path that the target has, what its file was like then.
};

Mirror *mirror_new(AgentLink *link, const char *home)
{
	Mirror *mirror = g_new(Mirror, 1);
	*mirror = (Mirror){ .link = link,
			    .folder = g_canonicalize_filename("..", home),
			    .prefix = g_strconcat(home, HOME_FILES, NULL),
			    .here = path_resolve("."),
			    .stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) };
	mirror->here = mirror->here ? mirror->here : g_strdup("/");
	// What an earlier run has left must not stand in for a file that is no longer pushed.
	agent_link_queue_text(link, REQUEST_FRESH, "%s", "");
	mirror->unsent = true;
	return mirror;
}

void mirror_free(Mirror *mirror)
{
	g_free(mirror->folder);
	g_free(mirror->prefix);
	g_free(mirror->here);
	g_hash_table_unref(mirror->stamps);
	g_free(mirror);
}

char *mirror_path(const Mirror *mirror, const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, mirror->here);
	return g_strconcat(mirror->prefix, absolute, NULL);
}

const char *mirror_original(const Mirror *mirror, const char *path)
{
	return path_below(path, mirror->prefix) ? path + strlen(mirror->prefix) : NULL;
}

char *mirror_rewrite(const Mirror *mirror, const char *text)
{
	static const char borders[] = " \t\n=:,;'\"<>|&()";
	GString *rewritten = g_string_new(NULL);
	size_t length = strlen(mirror->here);
	for (const char *at = text; *at; at++) {
		bool starts = length > 1 && (at == text || strchr(borders, at[-1])) &&
			      strncmp(at, mirror->here, length) == 0 &&
			      (at[length] == '/' || strchr(borders, at[length]));
		if (starts && !g_str_has_prefix(at, mirror->folder))
			g_string_append(rewritten, mirror->prefix);
		g_string_append_c(rewritten, *at);
	}
	return g_string_free(rewritten, FALSE);
}

char *mirror_restore(const Mirror *mirror, const char *text)
{
	return text_replace(text, mirror->prefix, "");
}

// Returns false if the target has @path as it is now. Takes ownership of @stamp.
static bool is_news(Mirror *mirror, const char *path, char *stamp)
{
	bool news = g_strcmp0(g_hash_table_lookup(mirror->stamps, path), stamp) != 0;
	g_hash_table_insert(mirror->stamps, g_strdup(path), stamp);
	mirror->unsent |= news;
	return news;
}

void mirror_add_directory(Mirror *mirror, const char *path)
{
	g_autofree char *copy = mirror_path(mirror, path);
	if (is_news(mirror, copy, g_strdup("directory")))
		agent_link_queue_text(mirror->link, REQUEST_DIRECTORY, "%s", copy);
}

static bool add_file(Mirror *mirror, const char *path, const struct stat *status, GError **error)
{
	g_autofree char *copy = mirror_path(mirror, path);
	char *stamp = g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)status->st_ino, (intmax_t)status->st_size,
				      (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
	if (!is_news(mirror, copy, stamp))
		return true;
	g_autoptr(GBytes) bytes = file_read(path, error);
	if (bytes)
		agent_link_queue_text(mirror->link, REQUEST_HAVE, "%" G_GINT64_MODIFIER "x %o %s",
				      (guint64)XXH3_64bits(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)),
				      (status->st_mode & 0777) | 0644, copy);
	return bytes != NULL;
}

// Links stay links, so that a library has one identity under all its names. Returns false if the target has it.
static bool add_link(Mirror *mirror, const char *path, const char *real)
{
	g_autofree char *copy = mirror_path(mirror, path);
	g_autofree char *destination = mirror_path(mirror, real);
	bool news = is_news(mirror, copy, g_strdup(destination));
	if (news)
		agent_link_queue_text(mirror->link, REQUEST_LINK, "%zu %s%s", strlen(destination), destination, copy);
	return news;
}

static bool add_entry(TreeEntry *entry, void *context, GError **error)
{
	Mirror *mirror = context;
	entry->prune = g_str_equal(entry->name, ".git") || g_str_equal(entry->name, "rehone-out") ||
		       path_below(entry->path, mirror->folder);
	if (S_ISDIR(entry->status.st_mode) && !entry->prune)
		mirror_add_directory(mirror, entry->path);
	g_autofree char *real = S_ISLNK(entry->status.st_mode) ? path_resolve(entry->path) : NULL;
	if (real && add_link(mirror, entry->path, real) && !path_below(entry->path, real) && !g_str_equal(real, "/"))
		return mirror_add(mirror, real, error);
	return !S_ISREG(entry->status.st_mode) || add_file(mirror, entry->path, &entry->status, error);
}

bool mirror_add(Mirror *mirror, const char *path, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(path, mirror->here);
	for (char *end = absolute; *end;) {
		end = strchrnul(end + 1, '/');
		g_autofree char *step = g_strndup(absolute, (size_t)(end - absolute));
		g_autofree char *real = g_file_test(step, G_FILE_TEST_IS_SYMLINK) ? path_resolve(step) : NULL;
		g_autofree char *onwards = real ? g_strconcat(real, end, NULL) : NULL;
		if (real) {
			add_link(mirror, step, real);
			return mirror_add(mirror, onwards, error);
		}
	}
	TreeEntry entry = { .path = absolute, .name = "" };
	if (!file_exists(absolute) || lstat(absolute, &entry.status) != 0)
		return fail_errno(error, REHONE_ERROR_INPUT, "cannot push %s", path_for_user(absolute));
	return add_entry(&entry, mirror, error) &&
	       (!S_ISDIR(entry.status.st_mode) || tree_walk(absolute, add_entry, mirror, error));
}

static void note_need(const char *key, const char *value, size_t size G_GNUC_UNUSED, void *needed)
{
	if (g_str_equal(key, REPLY_NEED))
		strings_add(needed, value);
}

static bool put(Mirror *mirror, const char *copy, GError **error)
{
	// A target gets only what it was offered.
	const char *path = g_hash_table_contains(mirror->stamps, copy) ? mirror_original(mirror, copy) : "";
	g_autoptr(GBytes) bytes = file_read(path, error);
	struct stat status;
	if (!bytes || (stat(path, &status) != 0 && !fail_errno(error, REHONE_ERROR_INPUT, "cannot push %s", path)))
		return false;
	progress_command(STRV("push", path));
	agent_link_queue_text(mirror->link, REQUEST_PUT, "%o %s", (status.st_mode & 0777) | 0644, copy);
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);
	for (size_t done = 0; done < size && interrupt_check(NULL); done += WIRE_BLOCK)
		agent_link_queue(mirror->link, REQUEST_DATA, data + done, MIN(size - done, WIRE_BLOCK));
	if (!interrupt_check(error))
		return false;
	agent_link_queue_text(mirror->link, REQUEST_CLOSE, "%s", "");
	return true;
}

bool mirror_send(Mirror *mirror, GError **error)
{
	g_autoptr(Strings) needed = strings_new();
	bool sent = !mirror->unsent || agent_link_exchange(mirror->link, note_need, needed, error);
	mirror->unsent = false;
	FOR_EACH_STRING(copy, needed)
		sent = sent && put(mirror, copy, error);
	sent = sent && (needed->len == 0 || agent_link_exchange(mirror->link, NULL, NULL, error));
	if (!sent)
		g_hash_table_remove_all(mirror->stamps);
	return sent;
}

// What is pulled grows beside its place, and takes that when it is whole.
typedef struct {
	char *partial;
	Descriptor file;
	GError *failure;
} Pull;

static void take_entry(Pull *pull, const char *value)
{
	char *name;
	mode_t mode = (mode_t)g_ascii_strtoull(value, &name, 8);
	g_autofree char *path = g_strconcat(pull->partial, name + (*name != '\0'), NULL);
	g_autofree char *plain = g_canonicalize_filename(path, NULL);
	descriptor_close(&pull->file);
	if (!path_below(plain, pull->partial))
		fail(&pull->failure, REHONE_ERROR_FAILED, "the target has sent a file that was not asked for:%s", name);
	else if (S_ISDIR(mode) ? mkdir(plain, 0777) != 0
			       : (pull->file = open(plain, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
						    (mode & 0777) | 0600)) < 0)
		fail_errno(&pull->failure, REHONE_ERROR_FAILED, "cannot write %s", path_for_user(plain));
}

static void take_pulled(const char *key, const char *value, size_t size, void *context)
{
	Pull *pull = context;
	if (!pull->failure && g_str_equal(key, REPLY_ENTRY))
		take_entry(pull, value);
	else if (!pull->failure && g_str_equal(key, REPLY_DATA) && !descriptor_write(pull->file, value, size))
		fail_errno(&pull->failure, REHONE_ERROR_FAILED, "cannot write %s", path_for_user(pull->partial));
}

bool mirror_pull(Mirror *mirror, const char *source, const char *path, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(path, mirror->here);
	g_autofree char *parent = g_path_get_dirname(absolute);
	g_autofree char *partial = path_temporary_beside(absolute);
	Pull pull = { partial, -1, NULL };
	if (!directory_create(parent, error))
		return false;
	agent_link_queue_text(mirror->link, REQUEST_GET, "%s", source);
	bool pulled = agent_link_exchange(mirror->link, take_pulled, &pull, error);
	descriptor_close(&pull.file);
	if (pull.failure)
		pulled = fail_with(pulled ? error : NULL, pull.failure);
	pulled = pulled && tree_remove(absolute, error) &&
		 (!file_exists(partial) || file_move(partial, absolute, error));
	tree_remove(partial, NULL);
	return pulled;
}

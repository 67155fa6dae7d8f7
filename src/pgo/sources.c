#include "pgo/sources.h"

#include "base/archive.h"
#include "base/files.h"
#include "base/text.h"
#include "base/tree.h"

#include <fcntl.h>
#include <unistd.h>

// The raw format's offsets have 32 bits.
#define MAX_FILE_SIZE ((size_t)1 << 32)

enum {
	HEAD_SIZE = 512,
};

static void input_clear(void *input)
{
	g_free(((Input *)input)->path);
}

GArray *inputs_new(void)
{
	GArray *inputs = g_array_new(FALSE, FALSE, sizeof(Input));
	g_array_set_clear_func(inputs, input_clear);
	return inputs;
}

void inputs_add(GArray *inputs, const char *path, guint64 weight)
{
	g_array_append_val(inputs, ((Input){ g_strdup(path), weight }));
}

bool inputs_add_weighted(GArray *inputs, const char *text, GError **error)
{
	size_t comma = strcspn(text, ",");
	g_autofree char *number = g_strstrip(g_strndup(text, comma));
	guint64 weight;
	if (!text[comma] || !g_ascii_string_to_unsigned(number, 10, 1, G_MAXUINT64, &weight, NULL))
		return fail(error, REHONE_ERROR_INPUT, "'%s' is not WEIGHT,FILE with a whole weight of 1 or more",
			    text);
	inputs_add(inputs, text + comma + 1 + strspn(text + comma + 1, " "), weight);
	return true;
}

bool inputs_add_listed(GArray *inputs, const char *path, GError **error)
{
	g_autofree char *text = text_read(path, error);
	char *rest = text;
	guint number = 1;
	for (char *line; rest && (line = text_next_line(&rest)); number++) {
		if (*g_strstrip(line) == '\0' || *line == '#')
			continue;
		if (!strchr(line, ',') || file_exists(line)) {
			inputs_add(inputs, line, 1);
		} else if (!inputs_add_weighted(inputs, line, error)) {
			g_prefix_error(error, "%s:%u: ", path, number);
			return false;
		}
	}
	return text != NULL;
}

void source_clear(Source *source)
{
	g_free(source->name);
	g_free(source->data);
	g_clear_error(&source->error);
}

// An archive that is being read. Its files come out in order, so one thread reads it at a time.
typedef struct {
	Archive *archive;
	const Input *file;
} OpenArchive;

struct Sources {
	GMutex lock;
	GArray *files; // Input, with the directories expanded.
	GHashTable *named; // The paths among them that the user gave.
	GHashTable *only;
	guint next;
	GQueue archives; // OpenArchive: those that no thread is reading.
	guint busy; // Threads that may yet put an archive there.
	GCond changed;
};

Sources *sources_new(const GArray *inputs, GHashTable *only)
{
	Sources *sources = g_new0(Sources, 1);
	sources->only = only;
	sources->files = inputs_new();
	sources->named = string_set_new();
	for (guint i = 0; i < inputs->len; i++) {
		const Input *input = &g_array_index(inputs, Input, i);
		g_autoptr(Strings) names =
			g_file_test(input->path, G_FILE_TEST_IS_DIR) ? tree_files(input->path) : strings_from(STRV(""));
		g_hash_table_add(sources->named, g_strdup(input->path));
		FOR_EACH_STRING(name, names) {
			g_autofree char *path = g_build_filename(input->path, name, NULL);
			if (!*name ||
			    (g_file_test(path, G_FILE_TEST_IS_REGULAR) && (!only || g_hash_table_contains(only, name))))
				inputs_add(sources->files, path, input->weight);
		}
	}
	return sources;
}

static void open_archive_free(void *open)
{
	archive_close(((OpenArchive *)open)->archive);
	g_free(open);
}

void sources_free(Sources *sources)
{
	g_queue_clear_full(&sources->archives, open_archive_free);
	g_array_unref(sources->files);
	g_hash_table_unref(sources->named);
	g_mutex_clear(&sources->lock);
	g_cond_clear(&sources->changed);
	g_free(sources);
}

guint sources_breadth(const Sources *sources)
{
	for (guint i = 0; i < sources->files->len; i++)
		if (!strstr(path_name(g_array_index(sources->files, Input, i).path), ".prof"))
			return sources->files->len + 1;
	return MAX(sources->files->len, 1);
}

// Makes room to read more, or fails.
static bool make_room(Source *source, size_t wanted)
{
	if (wanted > MAX_FILE_SIZE)
		return fail(&source->error, REHONE_ERROR_INPUT, "%s is larger than the limit of 4 GiB for one profile",
			    source->name);
	if (wanted <= source->capacity)
		return true;
	guint8 *larger = g_try_realloc(source->data, wanted);
	if (!larger)
		return fail(&source->error, REHONE_ERROR_FAILED, "there is not enough memory to read %s", source->name);
	source->data = larger;
	source->capacity = wanted;
	return true;
}

static size_t next_capacity(const Source *source)
{
	return source->size < source->capacity ? source->capacity : MAX(2 * source->size, 1 << 16);
}

// Returns whether it is an archive, and then reads no more than its start.
static bool read_file(Source *source)
{
	g_auto(Descriptor) fd = open(source->name, O_RDONLY | O_CLOEXEC);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) != 0)
		return fail_errno(&source->error, REHONE_ERROR_INPUT, "cannot read %s", source->name);
	guint8 head[HEAD_SIZE];
	ssize_t count = pread(fd, head, sizeof head, 0);
	if (count > 0 && archive_is_one(head, (size_t)count))
		return true;

	if (!make_room(source, (size_t)status.st_size + 1))
		return false;
	while (make_room(source, next_capacity(source)) &&
	       (count = read(fd, source->data + source->size, source->capacity - source->size)) > 0)
		source->size += (size_t)count;
	if (!source->error && count < 0)
		fail_errno(&source->error, REHONE_ERROR_INPUT, "cannot read %s", source->name);
	else if (!source->error && source->size < (size_t)status.st_size)
		fail(&source->error, REHONE_ERROR_INPUT,
		     "%s was cut short while it was being read. Is a program still writing it?", source->name);
	return false;
}

// Returns whether there was another file, or an error.
static bool read_member(OpenArchive *open, GHashTable *only, Source *source)
{
	const char *name;
	while ((name = archive_next(open->archive, &source->error)) && only && !g_hash_table_contains(only, name))
		continue;
	g_free(source->name);
	source->name = name ? g_strdup_printf("%s(%s)", open->file->path, name) : g_strdup(open->file->path);
	source->weight = open->file->weight;
	source->named = false;
	for (gssize count = 1; name && count > 0 && make_room(source, next_capacity(source));) {
		count = archive_read(open->archive, source->data + source->size, source->capacity - source->size,
				     &source->error);
		source->size += (size_t)MAX(count, 0);
	}
	return name || source->error;
}

// Takes an archive or else a file. Returns false if there is neither, and no other thread will offer one.
static bool take(Sources *sources, OpenArchive **open, const Input **file)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sources->lock);
	while (!(*open = g_queue_pop_head(&sources->archives)) && sources->next == sources->files->len &&
	       sources->busy > 0)
		g_cond_wait(&sources->changed, &sources->lock);
	*file = !*open && sources->next < sources->files->len ? &g_array_index(sources->files, Input, sources->next++)
							      : NULL;
	sources->busy += *open || *file;
	return *open || *file;
}

static void give_back(Sources *sources, OpenArchive *open)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sources->lock);
	if (open)
		g_queue_push_tail(&sources->archives, open);
	sources->busy--;
	g_cond_broadcast(&sources->changed);
}

bool sources_next(Sources *sources, Source *source)
{
	OpenArchive *open;
	const Input *file;
	for (bool found = false; !found;) {
		if (!take(sources, &open, &file))
			return false;
		g_clear_error(&source->error);
		source->size = 0;
		if (file) {
			g_free(source->name);
			source->name = g_strdup(file->path);
			source->weight = file->weight;
			source->named = g_hash_table_contains(sources->named, file->path);
			Archive *archive = read_file(source) ? archive_open(file->path, &source->error) : NULL;
			open = archive ? g_memdup2(&(OpenArchive){ archive, file }, sizeof *open) : NULL;
		}
		found = !open || read_member(open, sources->only, source);
		if (open && (!found || source->error))
			g_clear_pointer(&open, open_archive_free);
		give_back(sources, open);
	}
	return true;
}

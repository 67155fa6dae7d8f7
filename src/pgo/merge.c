#include "pgo/merge.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "pgo/conflicts.h"
#include "pgo/input.h"

// What the threads share. Each adds to a profile of its own.
typedef struct {
	const MergeOptions *options;
	Sources *sources;
	GMutex lock; // For all of `merge` but its profile.
	Merge *merge;
} Work;

static void merged_clear(void *file)
{
	g_free(((Merged *)file)->name);
}

void merge_free(Merge *merge)
{
	g_clear_pointer(&merge->profile, profile_free);
	g_array_unref(merge->files);
	g_ptr_array_unref(merge->bad_files);
	g_ptr_array_unref(merge->bad_functions);
	g_ptr_array_unref(merge->empty_files);
	g_ptr_array_unref(merge->other_files);
	g_free(merge);
}

static void note(Work *work, Strings *list, const char *const *lines)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&work->lock);
	strings_add_all(list, lines);
}

static bool add_source(Work *work, Profile *profile, Batch *batch, const Source *source, GBytes *bytes, GError **error)
{
	batch_reset(batch, source->name);
	if (!input_read(batch, bytes, error))
		return false;
	GArray *files = work->merge->files;
	g_mutex_lock(&work->lock);
	guint origin = files->len;
	g_array_set_size(files, origin + 1);
	g_mutex_unlock(&work->lock);

	g_autoptr(Strings) dropped = work->options->drop_bad_functions ? strings_new() : NULL;
	if (!profile_add(profile, batch, source->weight, origin, dropped, error))
		return false;
	note(work, work->merge->bad_functions, dropped ? strings_strv(dropped) : NULL);
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&work->lock);
	g_array_index(files, Merged, origin) = (Merged){ g_strdup(source->name), batch->identity };
	return true;
}

static void take_source(Work *work, Profile *profile, Batch *batch, Source *source)
{
	Merge *merge = work->merge;
	g_autoptr(GBytes) bytes = g_bytes_new_static(source->data, source->size);
	// macOS adds a ._NAME to an archive for each file.
	bool may_be_profile = source->named || (strstr(source->name, ".prof") && !strstr(source->name, "/._") &&
						!strstr(source->name, "(._"));
	if (!source->error && !may_be_profile && !input_is_marked_profile(bytes))
		note(work, merge->other_files, STRV(source->name));
	else if (!source->error && source->size == 0)
		note(work, merge->empty_files, STRV(source->name));
	else if (source->error || !add_source(work, profile, batch, source, bytes, &source->error))
		note(work, merge->bad_files, STRV(source->error->message));
}

static void *merge_share(void *context)
{
	Work *work = context;
	Profile *profile = profile_new();
	profile->trace_limit = work->options->trace_limit;
	g_autoptr(Batch) batch = batch_new();
	g_auto(Source) source = { 0 };
	while (interrupt_check(NULL) && sources_next(work->sources, &source))
		take_source(work, profile, batch, &source);
	return profile;
}

static Profile *merge_in_threads(Work *work)
{
	guint wanted = work->options->threads ? work->options->threads : g_get_num_processors();
	g_autoptr(GPtrArray) others = g_ptr_array_new();
	while (others->len + 1 < MIN(wanted, sources_breadth(work->sources)))
		g_ptr_array_add(others, g_thread_new("merge", merge_share, work));
	Profile *profile = merge_share(work);
	FOR_EACH(GThread, thread, others) {
		Profile *other = g_thread_join(thread);
		bool larger = other->records->len > profile->records->len;
		profile_absorb(larger ? other : profile, larger ? profile : other);
		profile = larger ? other : profile;
	}
	return profile;
}

static bool check_files(const Merge *merge, const MergeOptions *options, GError **error)
{
	const Strings *bad = merge->bad_files;
	bool nothing = merge->profile->records->len == 0 && merge->profile->traces->len == 0;
	if (bad->len > 0 && (options->failure_mode == FAIL_IF_ANY || nothing)) {
		g_autoptr(GString) message = g_string_new(bad->pdata[0]);
		for (guint i = 1; i < MIN(bad->len, 10); i++)
			g_string_append_printf(message, "\n  %s", (const char *)bad->pdata[i]);
		if (!nothing)
			g_string_append_printf(message,
					       "\n  To merge without the %u bad file%s, give --failure-mode all",
					       bad->len, text_plural(bad->len));
		return fail(error, REHONE_ERROR_INPUT, "%s", message->str);
	}
	g_autofree char *empty = strings_summary(merge->empty_files);
	if (nothing && merge->empty_files->len > 0)
		return fail(
			error, REHONE_ERROR_INPUT,
			"there are only empty files: %s. A program leaves one if it is killed, or ends through _exit",
			empty);
	return !nothing || fail(error, REHONE_ERROR_INPUT, "the inputs hold no profile of any function");
}

Merge *merge_inputs(const GArray *inputs, const MergeOptions *options, GError **error)
{
	g_autoptr(Merge) merge = g_new(Merge, 1);
	*merge = (Merge){ NULL,		 g_array_new(FALSE, TRUE, sizeof(Merged)),
			  strings_new(), strings_new(),
			  strings_new(), strings_new() };
	g_array_set_clear_func(merge->files, merged_clear);
	g_autoptr(Sources) sources = sources_new(inputs, options->only);
	Work work = { .options = options, .sources = sources, .merge = merge };
	merge->profile = merge_in_threads(&work);
	g_mutex_clear(&work.lock);

	strings_sort(merge->bad_files);
	strings_sort(merge->empty_files);
	strings_sort(merge->other_files);
	bool sound = interrupt_check(error) && check_files(merge, options, error) &&
		     conflicts_check_kinds(merge, error) && conflicts_settle(merge, options->drop_bad_functions, error);
	strings_sort(merge->bad_functions);
	return sound ? g_steal_pointer(&merge) : NULL;
}

#include "bench/compare.h"

#include "bench/compare_report.h"

#include <fnmatch.h>

typedef struct {
	const char *path;
	const char *metric;
	Results *results;
	GError *error;
} Load;

static void load(void *task, void *unused G_GNUC_UNUSED)
{
	Load *file = task;
	file->results = results_load(file->path, file->metric, &file->error);
}

// Parsing takes most of the time, so the files are read side by side.
static GPtrArray *load_all(const CompareOptions *options, GError **error)
{
	guint count = g_strv_length(options->paths);
	g_autofree Load *files = g_new0(Load, count);
	GThreadPool *pool = g_thread_pool_new(load, NULL, (int)g_get_num_processors(), FALSE, NULL);
	for (guint i = 0; i < count; i++) {
		files[i] = (Load){ .path = options->paths[i], .metric = options->metric };
		g_thread_pool_push(pool, &files[i], NULL);
	}
	g_thread_pool_free(pool, FALSE, TRUE);

	g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
	for (guint i = 0; i < count; i++) {
		if (files[i].results)
			g_ptr_array_add(all, files[i].results);
		else
			fail_with(all->len == i ? error : NULL, files[i].error);
	}
	return all->len == count ? g_steal_pointer(&all) : NULL;
}

// A pattern is a glob for the whole name, or plain text to find in it.
static bool matches_any(char **patterns, const char *name)
{
	for (; patterns && *patterns; patterns++)
		if (strstr(name, *patterns) || fnmatch(*patterns, name, 0) == 0)
			return true;
	return false;
}

static bool apply_filters(const CompareOptions *options, Results *results, GError **error)
{
	g_autoptr(GPtrArray) all = g_steal_pointer(&results->benchmarks);
	g_ptr_array_set_free_func(all, NULL);
	results->benchmarks = series_list_new();
	FOR_EACH(Series, series, all) {
		if ((!options->filters || matches_any(options->filters, series->name)) &&
		    !matches_any(options->excludes, series->name)) {
			g_ptr_array_add(results->benchmarks, series);
		} else {
			g_hash_table_remove(results->by_name, series->name);
			series_free(series);
		}
	}
	return results->benchmarks->len > 0 ||
	       fail(error, REHONE_ERROR_INPUT, "the filters leave no benchmark of %s", results->path);
}

// Adds the regressions to @slower, and those that may be to @unknown.
static void find_regressions(const Changes *changes, double threshold, Strings *slower, Strings *unknown)
{
	for (guint i = 0; i < changes->changes->len; i++) {
		const Change *change = &g_array_index(changes->changes, Change, i);
		if (series_regressed(change->before, &change->estimate, threshold))
			strings_add(slower, change->before->name);
		else if (change->too_few && series_loss(change->before, change->estimate.ratio) > threshold)
			strings_add(unknown, change->before->name);
	}
}

static bool check_regressions(const Strings *slower, const Strings *unknown, double threshold, GError **error)
{
	g_autofree char *names = strings_summary(slower->len ? slower : unknown);
	if (slower->len > 0)
		return fail(error, REHONE_ERROR_CHECK, "slower by more than %g%%: %s", 100 * threshold, names);
	return unknown->len == 0 || fail(error, REHONE_ERROR_INPUT,
					 "there are too few samples to tell whether these are really over %g%% slower: "
					 "%s. Repeat each benchmark more often",
					 100 * threshold, names);
}

static bool compare_all(const CompareOptions *options, const GPtrArray *all, Report *report, GError **error)
{
	const Results *before = all->pdata[0];
	g_autoptr(Strings) slower = strings_new();
	g_autoptr(Strings) unknown = strings_new();
	for (guint i = 1; i < all->len; i++) {
		Results *after = all->pdata[i];
		g_autoptr(Changes) changes = changes_find(before, after, options->margin, all->len - 1);
		compare_report_changes(options, before, after, changes, report);
		if (changes->changes->len == 0)
			return fail(error, REHONE_ERROR_INPUT,
				    "%s and %s have no benchmark in common that can be compared", before->path,
				    after->path);
		if (options->fail_threshold >= 0)
			find_regressions(changes, options->fail_threshold, slower, unknown);
	}
	return check_regressions(slower, unknown, options->fail_threshold, error);
}

bool compare_run(const CompareOptions *options, Report *report, GError **error)
{
	if (options->fail_threshold >= 0 && !options->paths[1])
		return fail(error, REHONE_ERROR_INPUT,
			    "--fail-if-slower needs a second file to compare with the first");
	g_autoptr(GPtrArray) all = load_all(options, error);
	if (!all)
		return false;
	FOR_EACH(Results, results, all)
		if (!apply_filters(options, results, error))
			return false;
	if (all->len > 1)
		return compare_all(options, all, report, error);
	compare_report_summary(options, all->pdata[0], report);
	return true;
}

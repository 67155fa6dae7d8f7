#include "bench/results.h"

#include "base/files.h"
#include "base/text.h"
#include "bench/exports.h"

void results_free(Results *results)
{
	g_free(results->path);
	g_hash_table_unref(results->by_name);
	g_ptr_array_unref(results->benchmarks);
	g_free(results);
}

Series *results_find(const Results *results, const char *name)
{
	return g_hash_table_lookup(results->by_name, name);
}

Series *results_add(Results *results, const char *name, const char *unit)
{
	Series *series = series_new(name, unit);
	// Starting from the count so far keeps a file of equal names linear, past the first few.
	for (guint copy = 2; results_find(results, series->name);
	     copy = copy < 100 ? copy + 1 : MAX(copy + 1, results->benchmarks->len)) {
		g_free(series->name);
		series->name = g_strdup_printf("%s #%u", name, copy);
	}
	g_ptr_array_add(results->benchmarks, series);
	g_hash_table_insert(results->by_name, series->name, series);
	return series;
}

// The key under which the benchmarks stand tells the formats apart.
static bool read_object(Results *results, JsonScan *scan, GError **error)
{
	g_autofree char *judged = NULL;
	for (const char *key; (key = json_scan_key(scan));) {
		g_autofree char *name = g_strdup(key);
		bool array = json_scan_peek(scan) == '[';
		if (g_str_equal(name, "format")) {
			if (json_scan_number(scan) > RESULTS_FORMAT)
				return fail(error, REHONE_ERROR_INPUT, "%s is from a later rehone. Upgrade to read it",
					    results->path);
		} else if (g_str_equal(name, "metric")) {
			g_free(judged);
			judged = g_strdup(json_scan_text(scan));
		} else if (array && g_str_equal(name, "results")) {
			results_read_hyperfine(results, scan, judged);
		} else if (array && g_str_equal(name, "benchmarks")) {
			results_read_google(results, scan);
		} else if (g_strv_contains(STRV("context", "order"), name)) {
			json_scan_skip(scan);
		} else {
			results_read_art(results, scan, g_str_equal(name, "benchmarks") ? "" : name);
		}
	}
	return true;
}

static bool read_any(Results *results, GError **error)
{
	g_autoptr(GBytes) bytes = text_map(results->path, error);
	if (!bytes)
		return false;
	g_auto(JsonScan) scan = json_scan_open(bytes);
	char first = json_scan_peek(&scan);
	if (first == '[') {
		results_read_jmh(results, &scan);
	} else if (first != '{') {
		g_autofree char *text = g_strndup(scan.start, g_bytes_get_size(bytes));
		return results_read_art_csv(results, text, error);
	} else if (json_scan_enter(&scan, '{') && !read_object(results, &scan, error)) {
		return false;
	}
	return json_scan_finish(&scan, results->path, error);
}

Results *results_load(const char *path, const char *metric, GError **error)
{
	g_autoptr(Results) results = g_new(Results, 1);
	*results = (Results){ g_strdup(path), metric, series_list_new(), g_hash_table_new(g_str_hash, g_str_equal),
			      false };
	if (!read_any(results, error))
		return NULL;
	FOR_EACH(const Series, series, results->benchmarks)
		if (series->samples->len > 0)
			return g_steal_pointer(&results);
	if (results->benchmarks->len > 0)
		fail(error, REHONE_ERROR_INPUT, "no benchmark in %s has a sample of %s", path,
		     metric ? metric : "its time");
	else
		fail(error, REHONE_ERROR_INPUT,
		     "%s holds no benchmarks. rehone reads its own JSON and that of hyperfine, Google Benchmark, JMH "
		     "and art-testing",
		     path);
	return NULL;
}

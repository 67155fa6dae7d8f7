#include "bench/art_files.h"

#include "base/files.h"
#include "bench/panel_report.h"
#include "bench/units.h"

#include <math.h>

static bool is_benchmark(const json_t *result)
{
	return g_strcmp0(json_get_text(result, "kind"), PANEL_SUITE) == 0;
}

static json_t *figure_of(const json_t *result)
{
	return json_object_get(json_object_get(result, "metrics"), ART_FILES_METRIC);
}

static const char *unit_of(const json_t *result)
{
	const char *unit = json_get_text(figure_of(result), "unit");
	return unit ? unit : "";
}

// The files have no units, so all benchmarks must have one: nanoseconds, unless all are in milliseconds.
static const char *common_unit(const json_t *results)
{
	size_t index;
	json_t *result;
	json_array_foreach(results, index, result)
		if (is_benchmark(result) && !g_str_equal(unit_of(result), "ms"))
			return "ns";
	return "ms";
}

static json_t *values_of(const json_t *result, const char *benchmark_unit)
{
	double factor = is_benchmark(result) ? unit_factor(unit_of(result), benchmark_unit) : 1;
	json_t *values = json_array();
	size_t index;
	json_t *value;
	json_array_foreach(json_object_get(figure_of(result), "values"), index, value)
		json_array_append_new(values, g_str_equal(unit_of(result), "B")
						      ? json_integer(llround(json_number_value(value)))
						      : json_finite(factor * json_number_value(value)));
	return values;
}

static json_t *nest(const json_t *results)
{
	json_auto_t *both = json_pack("{s:{}, s:{}}", "benchmarks", "compilation statistics");
	const char *unit = common_unit(results);
	size_t index;
	json_t *result;
	json_array_foreach(results, index, result) {
		json_t *parent = json_object_get(both, is_benchmark(result) ? "benchmarks" : "compilation statistics");
		const json_t *path = json_object_get(result, "path");
		for (size_t level = 0; level < json_array_size(path); level++) {
			const char *key = json_string_value(json_array_get(path, level));
			if (level + 1 == json_array_size(path) || !json_object_get(parent, key))
				json_object_set_new(parent, key,
						    level + 1 == json_array_size(path) ? values_of(result, unit)
										       : json_object());
			parent = json_object_get(parent, key);
		}
	}
	json_t *benchmarks = json_object_get(both, "benchmarks");
	json_t *statistics = json_object_get(both, "compilation statistics");
	return json_incref(json_object_size(statistics) == 0   ? benchmarks
			   : json_object_size(benchmarks) == 0 ? statistics
							       : both);
}

// A line for each list, with no heading.
static void append_csv(GString *out, const char *name, json_t *node)
{
	const char *key;
	json_t *child;
	json_object_foreach(node, key, child) {
		g_autofree char *path =
			g_strconcat(name, *name ? "/" : "", !*name && g_str_equal(key, "benchmarks") ? "" : key, NULL);
		append_csv(out, path, child);
	}
	if (!json_is_array(node))
		return;
	csv_append(out, name);
	size_t index;
	json_array_foreach(node, index, child)
		g_string_append_printf(out, ",%.12g", json_number_value(child));
	g_string_append_c(out, '\n');
}

// Pickle's protocol 2, in which a capital letter or a sign is an instruction.
static void append_pickle(GString *out, json_t *node)
{
	if (json_is_integer(node)) {
		g_string_append_printf(out, "I%" JSON_INTEGER_FORMAT "\n", json_integer_value(node));
	} else if (json_is_array(node)) {
		g_string_append(out, "](");
		for (size_t i = 0; i < json_array_size(node); i++)
			append_pickle(out, json_array_get(node, i));
		g_string_append_c(out, 'e');
	} else if (json_is_object(node)) {
		g_string_append(out, "ccollections\nOrderedDict\n)R(");
		const char *key;
		json_t *child;
		json_object_foreach(node, key, child) {
			guint32 length = GUINT32_TO_LE((guint32)strlen(key));
			g_string_append(
				g_string_append_len(g_string_append_c(out, 'X'), (const char *)&length, sizeof length),
				key);
			append_pickle(out, child);
		}
		g_string_append_c(out, 'u');
	} else {
		g_string_append_printf(out, "F%.17g\n", json_number_value(node));
	}
}

bool art_files_write(const json_t *results, const char *json_path, const char *csv_path, const char *pickle_path,
		     GError **error)
{
	json_auto_t *nested = nest(results);
	g_autoptr(GString) csv = g_string_new(NULL);
	g_autoptr(GString) pickle = g_string_new("\x80\x02");
	append_csv(csv, "", nested);
	append_pickle(pickle, nested);
	g_string_append_c(pickle, '.');
	return (!json_path || json_write(nested, json_path, error)) &&
	       (!csv_path || file_write_text(csv_path, csv->str, error)) &&
	       (!pickle_path || file_write(pickle_path, pickle->str, pickle->len, error));
}

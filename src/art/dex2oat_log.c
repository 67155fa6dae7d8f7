#include "art/dex2oat_log.h"

#include "base/text.h"
#include "bench/units.h"

#include <math.h>

#define MARK "dex2oat took "

// 13.224s, 80ms, or a bare 0. It steps over that.
static double next_seconds(const char **text)
{
	static const struct {
		const char *unit;
		const char *exponent;
	} units[] = { { "ms", "e-3" }, { "us", "e-6" }, { "ns", "e-9" }, { "s", "" } };
	size_t digits = strspn(*text, G_CSET_DIGITS ".");
	const char *number = *text;
	for (size_t i = 0; digits && i < G_N_ELEMENTS(units); i++) {
		if (!g_str_has_prefix(number + digits, units[i].unit))
			continue;
		// Scaling by text gives the double that is nearest to what was printed.
		g_autofree char *scaled = g_strdup_printf("%.*s%s", (int)digits, number, units[i].exponent);
		*text += digits + strlen(units[i].unit);
		return g_ascii_strtod(scaled, NULL);
	}
	*text += digits;
	return digits == 1 && *number == '0' ? 0 : NAN;
}

// 49MB, which is rounded down; or 49MB (51850816B).
static double bytes_after(const char *line, const char *label)
{
	const char *found = strstr(line, label);
	if (!found || !g_ascii_isdigit(found[strlen(label)]))
		return NAN;
	char *rest;
	double number = (double)g_ascii_strtoull(found + strlen(label), &rest, 10);
	const char *power = *rest ? strchr("KMGT", *rest) : NULL;
	rest += power != NULL;
	if (*rest != 'B')
		return NAN;
	char *end = rest;
	double exact = g_str_has_prefix(rest, "B (") ? (double)g_ascii_strtoull(rest + 3, &end, 10) : NAN;
	return g_str_has_prefix(end, "B)") ? exact : ldexp(number, power ? 10 * (5 - (int)strlen(power)) : 0);
}

GArray *dex2oat_log_parse(const char *log)
{
	GArray *runs = g_array_new(FALSE, FALSE, sizeof(Dex2oatRun));
	for (const char *at = log; (at = strstr(at, MARK));) {
		at += strlen(MARK);
		g_autofree char *line = g_strndup(at, strcspn(at, "\r\n"));
		const char *rest = line;
		Dex2oatRun run = { .wall_seconds = next_seconds(&rest) };
		const char *threads = strstr(rest, "(threads: ");
		rest += g_str_has_prefix(rest, " (") ? 2 : 0;
		double cpu_seconds = next_seconds(&rest);
		run.cpu_seconds = g_str_has_prefix(rest, " cpu)") ? cpu_seconds : NAN;
		run.threads = threads ? (double)g_ascii_strtoull(threads + strlen("(threads: "), NULL, 10) : NAN;
		run.arena_bytes = bytes_after(line, "arena alloc=");
		run.java_bytes = bytes_after(line, "java alloc=");
		run.native_alloc_bytes = bytes_after(line, "native alloc=");
		run.native_free_bytes = bytes_after(line, " free=");
		if (!isnan(run.wall_seconds))
			g_array_append_val(runs, run);
	}
	return runs;
}

static json_t *json_whole(double number)
{
	return isnan(number) ? json_null() : json_count((guint64)fmin(number, 1e19));
}

bool dex2oat_log_report(const char *path, Report *report, GError **error)
{
	g_autofree char *log = text_read(g_str_equal(path, "-") ? "/dev/stdin" : path, error);
	if (!log)
		return false;
	g_autoptr(GArray) runs = dex2oat_log_parse(log);
	json_t *list = json_array();
	json_object_set_new(report->json, "runs", list);
	if (runs->len == 0)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s has no line with '" MARK "'. On a device, save the output of `adb logcat -d`", path);
	Table *table = report_table(report, STRV(">wall", ">cpu", ">threads", ">arena", ">java", ">native", ">free"));
	for (const Dex2oatRun *run = &g_array_index(runs, Dex2oatRun, 0);
	     run < &g_array_index(runs, Dex2oatRun, runs->len); run++) {
		const double cells[] = { run->wall_seconds,	run->cpu_seconds, run->threads,
					 run->arena_bytes,	run->java_bytes,  run->native_alloc_bytes,
					 run->native_free_bytes };
		for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
			table_take(table, unit_format(cells[i], i < 2 ? "s" : i == 2 ? "" : "B"));
		json_array_append_new(
			list, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "wall_seconds",
					json_finite(run->wall_seconds), "cpu_seconds", json_finite(run->cpu_seconds),
					"threads", json_whole(run->threads), "arena_bytes",
					json_whole(run->arena_bytes), "java_bytes", json_whole(run->java_bytes),
					"native_alloc_bytes", json_whole(run->native_alloc_bytes), "native_free_bytes",
					json_whole(run->native_free_bytes)));
	}
	report_line(report,
		    "A log does not say which runs failed. Those mostly take microseconds, and give no memory.");
	return true;
}

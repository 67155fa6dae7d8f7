#include "doctor/doctor.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/tree.h"
#include "doctor/tools.h"
#include "order/machine.h"
#include "profile/profiler.h"
#include "target/cores.h"
#include "target/tracing.h"

#include <linux/magic.h>

typedef struct {
	Target *target;
	Table *table;
	json_t *json;
	Strings *problems;
} Examination;

// Takes ownership of @text and @value.
static void add_finding(const Examination *examination, const char *name, char *text, const char *key, json_t *value)
{
	table_cell(examination->table, "%s", name);
	table_take(examination->table, text);
	json_object_set_new(examination->json, key, value);
}

static void add_text(const Examination *examination, const char *name, const char *key, const char *text)
{
	add_finding(examination, name, g_strdup(text ? text : "none"), key, json_text(text));
}

static void add_problem(const Examination *examination, const char *what, const GError *cause)
{
	// The last line is the one in a program's own words.
	const char *last = strrchr(cause->message, '\n');
	last = last ? last + strspn(last, "\n |") : cause->message;
	strings_addf(examination->problems, "%s: %s", what, last);
}

static bool examine_memory(const Examination *examination, GError **error)
{
	Machine machine;
	if (!machine_of_target(examination->target, &machine, error))
		return false;
	add_finding(examination, "page size", text_size((double)machine.page_size), "page_size",
		    json_count(machine.page_size));
	add_finding(examination, "read-ahead", text_size((double)machine.read_ahead), "read_ahead",
		    json_count(machine.read_ahead));
	guint64 type = g_ascii_strtoull(target_fact(examination->target, FACT_FILE_SYSTEM), NULL, 16);
	if (type == TMPFS_MAGIC || type == RAMFS_MAGIC)
		strings_add(examination->problems,
			    "--cold and --goal startup: the files would lie in memory. Use a directory on a disk");
	return true;
}

static bool is_alike(const Core *a, const Core *b)
{
	return a->capacity == b->capacity && a->highest_khz == b->highest_khz;
}

static bool examine_cores(const Examination *examination, GError **error)
{
	g_autoptr(GArray) cores = cores_read(examination->target, error);
	if (!cores)
		return false;
	g_autoptr(Strings) texts = strings_new();
	json_t *clusters = json_array();
	bool has_clocks = false;
	for (guint start = 0, end; start < cores->len; start = end) {
		const Core *first = &g_array_index(cores, Core, start);
		for (end = start + 1; end < cores->len && is_alike(first, first + (end - start)) &&
				      first[end - start].number == first->number + end - start;)
			end++;
		g_autofree char *list =
			end - start > 1 ? g_strdup_printf("%u-%u", first->number, first->number + end - start - 1)
					: g_strdup_printf("%u", first->number);
		g_autoptr(GString) text = g_string_new(list);
		if (first->highest_khz)
			g_string_append_printf(text, " at %.2f GHz", (double)first->highest_khz / 1e6);
		if (first->capacity)
			g_string_append_printf(text, " (capacity %" G_GUINT64_FORMAT ")", first->capacity);
		strings_add(texts, text->str);
		has_clocks |= first->highest_khz > 0;
		json_array_append_new(clusters, json_pack("{s:s, s:o, s:o}", "cores", list, "capacity",
							  json_count(first->capacity), "highest_khz",
							  json_count(first->highest_khz)));
	}
	add_finding(examination, "cores", strings_join(texts, ", "), "clusters", clusters);
	bool root = target_is_root(examination->target);
	add_finding(examination, "root", g_strdup(root ? "yes" : "no"), "root", json_boolean(root));
	if (!has_clocks || !root)
		strings_addf(examination->problems, "--lock-clocks: %s",
			     !has_clocks ? "there is no cpufreq"
			     : target_adb(examination->target)
				     ? "it needs `adb root`, which only a userdebug build allows"
				     : "it needs root");
	return true;
}

static void examine_profiler(const Examination *examination, const char *simpleperf)
{
	g_autoptr(GError) cause = NULL;
	g_autoptr(Profiler) profiler = profiler_find(examination->target, simpleperf, &cause);
	g_autoptr(Strings) events = profiler ? profiler_hardware_events(profiler, &cause) : NULL;
	add_text(examination, "profiler", "profiler", profiler ? profiler_name(profiler) : NULL);
	add_finding(examination, "hardware events",
		    events && events->len ? strings_join(events, ", ") : g_strdup("none"), "events",
		    events ? json_from_strings(events) : json_array());
	if (!events || !profiler_try(profiler, &cause))
		add_problem(examination, "profile record", cause);
	else if (events->len == 0)
		strings_add(examination->problems, "counting cycles, instructions or misses: there are no hardware "
						   "events. Profiles use cpu-clock");
}

static bool examine_tracer(const Examination *examination, GError **error)
{
	g_autofree char *directory = g_dir_make_tmp("rehone-XXXXXX", error);
	if (!directory)
		return false;
	g_autoptr(Tracing) tracing = tracing_new(directory);
	g_autoptr(GError) cause = NULL;
	bool works = tracing_run(tracing, examination->target, job_new("the tracer", "sh -c :", STRV("sh", "-c", ":")),
				 NULL, &cause);
	add_finding(examination, "tracing", g_strdup(works ? "yes" : "no"), "tracing", json_boolean(works));
	if (!works)
		add_problem(examination, "order trace, the order stage and --cold", cause);
	return tree_remove(directory, error);
}

static bool examine(Target *target, const char *simpleperf, Report *report, GError **error)
{
	g_autoptr(Strings) problems = strings_new();
	Examination examination = { target, report_table(report, STRV("target", target_name(target))), json_object(),
				    problems };
	json_array_append_new(json_object_get(report->json, "targets"), examination.json);
	json_object_set_new(examination.json, "name", json_text(target_name(target)));
	add_text(&examination, "ISA", "isa", target_fact(target, FACT_MACHINE));
	add_text(&examination, "kernel", "kernel", target_fact(target, FACT_KERNEL));
	g_autofree char *android =
		target_adb(target) ? target_capture(target, STRV("getprop", "ro.build.version.release"), NULL) : NULL;
	if (android)
		add_text(&examination, "Android", "android", android);
	if (target_is_remote(target))
		add_text(&examination, "directory", "directory", target_fact(target, FACT_HOME));
	if (!examine_memory(&examination, error) || !examine_cores(&examination, error))
		return false;
	examine_profiler(&examination, simpleperf);
	if (!examine_tracer(&examination, error))
		return false;
	FOR_EACH_STRING(problem, problems)
		report_line(report, "Will not work: %s.", problem);
	json_object_set_new(examination.json, "will_not_work", json_from_strings(problems));
	return interrupt_check(error);
}

bool doctor_run(const TargetOptions *options, const char *simpleperf, Report *report, GError **error)
{
	g_autoptr(GPtrArray) targets = targets_open(options, error);
	json_object_set_new(report->json, "targets", json_array());
	for (guint i = 0; targets && i < targets->len; i++)
		if (!examine(targets->pdata[i], simpleperf, report, error))
			return false;
	if (targets)
		tools_examine(report);
	return targets != NULL;
}

#include "target/app.h"

#include "base/files.h"
#include "base/shell.h"
#include "base/text.h"

#include <xxhash.h>

#define DEFAULT_WAIT "5s"
#define PORT "[1-9][0-9]{0,4}"

static const char script[] = {
#include "app.sh.inc"
	0
};

bool app_check(const App *app, GError **error)
{
	if (!app->package || !g_regex_match_simple("^[A-Za-z]\\w*(\\.\\w+)+$", app->package, G_REGEX_RAW, 0))
		return fail(error, REHONE_ERROR_INPUT, "'%s' is not an app's package, such as com.example.app",
			    app->package ? app->package : "");
	if (!app->activity && !app->urls)
		return fail(error, REHONE_ERROR_INPUT,
			    "the app %s needs an activity to start, such as .MainActivity, or a URL to open",
			    app->package);
	if (!app->flags != !app->flags_file)
		return fail(error, REHONE_ERROR_INPUT,
			    "the app %s needs both its flags and the flags-file that it reads them from", app->package);
	for (char **forward = app->forwards; forward && *forward; forward++)
		if (!g_regex_match_simple("^" PORT "(:" PORT ")?$", *forward, G_REGEX_RAW, 0))
			return fail(error, REHONE_ERROR_INPUT, "forward: '%s' is not PORT or DEVICE-PORT:HOST-PORT",
				    *forward);
	return text_parse_seconds(app->wait ? app->wait : DEFAULT_WAIT, "wait", &(double){ 0 }, error);
}

// The number after each @label in @output, added up. COUNTER_ABSENT if there is none.
static guint64 sum_after(const char *output, const char *label, guint64 scale)
{
	guint64 sum = COUNTER_ABSENT;
	for (const char *at = output; (at = strstr(at, label));)
		sum = (sum == COUNTER_ABSENT ? 0 : sum) + scale * g_ascii_strtoull(at += strlen(label), NULL, 10);
	return sum;
}

// The script has checked each start. The agent's own figures are those of the script, so all are replaced.
static bool read_run(const Job *job, Run *run, GError **error)
{
	static const struct {
		RunField field;
		const char *label;
		guint64 scale;
	} figures[] = {
		{ RUN_WALL_NS, "\nTotalTime: ", 1000000 },	{ RUN_USER_NS, "\nuser-ticks ", 10000000 },
		{ RUN_SYSTEM_NS, "\nsystem-ticks ", 10000000 }, { RUN_MINOR_FAULTS, "\nminor-faults ", 1 },
		{ RUN_MAJOR_FAULTS, "\nmajor-faults ", 1 },	{ RUN_READ_BYTES, "\nread_bytes: ", 1 },
		{ RUN_PEAK_RSS_BYTES, "\npeak-kib ", 1024 },
	};
	for (RunField field = RUN_WALL_NS; field < RUN_FIELD_COUNT; field++)
		run->fields[field] = COUNTER_ABSENT;
	for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
		run->fields[figures[i].field] = sum_after(run->output, figures[i].label, figures[i].scale);
	g_autofree char *tail = text_quote_tail(run->output, strlen(run->output));
	return (run->fields[RUN_WALL_NS] != COUNTER_ABSENT && run->fields[RUN_WALL_NS] > 0) ||
	       fail(error, REHONE_ERROR_FAILED, "%s: `am start` gave no time%s", job->what, tail);
}

static void set_variable(Job *job, const char *name, const char *value)
{
	strings_addf(job->fields, JOB_ENVIRONMENT "=REHONE_%s=%s", name, value ? value : "");
}

// app.sh explains the steps and the variables.
static Job *step_job(const Target *target, const App *app, const char *step, const char *what)
{
	g_autofree char *command =
		g_strdup_printf("am start -W %s/%s", app->package, app->activity ? app->activity : "");
	Job *job = job_new(what, command, STRV("sh", "-c", script, step));
	double seconds = 0;
	text_parse_seconds(app->wait ? app->wait : DEFAULT_WAIT, "wait", &seconds, NULL);
	g_autofree char *wait = g_strdup_printf("%g", seconds);
	g_autofree char *swipes = g_strdup_printf("%d", app->swipes);
	g_autofree char *urls = app->urls ? g_strjoinv("\n", app->urls) : NULL;
	const char *const variables[][2] = {
		{ "PACKAGE", app->package },
		{ "ACTIVITY", app->activity },
		{ "URLS", urls },
		{ "FLAGS", app->flags },
		{ "FLAGS_FILE", app->flags_file },
		{ "WAIT", wait },
		{ "SWIPES", swipes },
		{ "AGENT", target_agent(target) },
		{ "HOME", target_fact(target, FACT_HOME) },
		{ "ROOT", target_is_root(target) ? "yes" : NULL },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
		set_variable(job, variables[i][0], variables[i][1]);
	job_set(job, JOB_FORWARD, "");
	return job;
}

// The script saves what is there, and prints the command that puts it back.
static bool set_up(Target *target, const App *app, bool installs, GError **error)
{
	Job *job = step_job(target, app, "save", "setting up the app");
	set_variable(job, "APK", installs ? "yes" : NULL);
	Run run;
	if (!target_run(target, job, &run, error) || (*run.output && !target_plan_undo(target, run.output, error)))
		return false;
	for (char **forward = app->forwards; forward && *forward; forward++) {
		char *rest;
		guint device_port = (guint)g_ascii_strtoull(*forward, &rest, 10);
		if (!adb_reverse(target_adb(target), device_port,
				 *rest ? (guint)g_ascii_strtoull(rest + 1, NULL, 10) : device_port, error))
			return false;
	}
	return true;
}

Job *app_job(Target *target, const App *app, const char *apk, AppRun how, const char *what, GError **error)
{
	if (!target_adb(target)) {
		fail(error, REHONE_ERROR_INPUT, "the app %s runs on a device. Give --target adb", app->package);
		return NULL;
	}
	g_autoptr(GBytes) bytes = apk ? file_read(apk, error) : NULL;
	if ((apk && !bytes) || !set_up(target, app, apk, error))
		return NULL;
	Job *job = step_job(target, app, how == APP_TIMED ? "time" : how == APP_EVICTED ? "evict" : "exercise", what);
	g_autofree char *copy = apk ? target_path(target, apk) : NULL;
	g_autofree char *hash = g_strdup_printf(
		"%" G_GINT64_MODIFIER "x",
		bytes ? (guint64)XXH3_64bits(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : 0);
	set_variable(job, "APK", copy);
	set_variable(job, "APK_HASH", hash);
	if (apk)
		job_push(job, apk);
	job->read_run = read_run;
	job->attaches_tracer = true;
	return job;
}

void app_collect(const Target *target, Job *job, const char *directory, const char *path)
{
	g_autofree char *copy = target_path(target, path);
	set_variable(job, "COLLECT_FROM", directory);
	set_variable(job, "COLLECT_TO", copy);
	job_set(job, JOB_REMOVE, path);
	job_pull(job, path);
}

char *app_cache_directory(Target *target, const App *app, GError **error)
{
	Run run;
	return target_run(target, step_job(target, app, "cache", "finding the app's directory"), &run, error)
		       ? g_strchomp(g_strdup(run.output))
		       : NULL;
}

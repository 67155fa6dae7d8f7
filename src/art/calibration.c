// How many iterations each benchmark does, and the command that makes it do them.
#include "art/session.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"

#define OWN_RUNNER "org.linaro.bench.RunBench"
#define OWN_CALIBRATOR "org.linaro.bench.CalibrateBench"

const Runtime *suite_runtime(const Suite *suite, const Target *target, guint side)
{
	guint index = 0;
	g_ptr_array_find(suite->targets, target, &index);
	return suite->runtimes->pdata[index * suite->sides->len + side];
}

bool suite_uses_main(const Suite *suite, const JavaFile *file)
{
	return suite->options->no_calibration || !file->times;
}

Job *suite_job(const Suite *suite, const JavaFile *file, const Target *target, guint side, const Strings *arguments)
{
	g_autofree char *what =
		g_strconcat(file->id, suite->sides->len > 1 ? " with " : NULL, suite->sides->pdata[side], NULL);
	Job *job = runtime_job(suite_runtime(suite, target, side), what, NULL, strings_strv(arguments));
	if (suite->cpus)
		job_set(job, JOB_CPUS, suite->cpus);
	if (suite->options->cpuset)
		job_set(job, JOB_CPUSET, suite->options->cpuset);
	job_set_number(job, JOB_TIMEOUT_NS, (guint64)(suite->options->timeout_seconds * 1e9));
	return job;
}

static char *class_of(const JavaFile *file)
{
	return g_strdelimit(g_strdup(file->id), "/", '.');
}

Strings *suite_training_arguments(const Suite *suite, const JavaFile *file)
{
	g_autofree char *class = class_of(file);
	g_autofree char *milliseconds = g_strdup_printf("%.0f", MAX(1, 1000 * suite->options->run_seconds));
	if (suite_uses_main(suite, file))
		return strings_from(STRV(class));
	if (suite->sources->has_own_runner)
		return strings_from(STRV(suite->sources->has_own_calibrator ? OWN_CALIBRATOR : OWN_RUNNER,
					 "--target_running_time", milliseconds, file->id));
	return strings_from(STRV(OUR_RUNNER, "--calibrate", milliseconds, class));
}

static char *calibrate_side(const Suite *suite, const JavaFile *file, Target *target, guint side, GError **error)
{
	g_autoptr(Strings) arguments = suite_training_arguments(suite, file);
	Job *job = suite_job(suite, file, target, side, arguments);
	job_set(job, JOB_FORWARD, "");
	Run run;
	if (!target_run(target, job, &run, error))
		return NULL;
	g_autofree char *class = class_of(file);
	g_autofree char *escaped = g_regex_escape_string(class, -1);
	g_autofree char *pattern = g_strconcat(escaped, "(:time[^:\\s]*:[1-9][0-9]*)+(?=\\r*$)", NULL);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	if (g_regex_match(regex, run.output, 0, &match))
		return g_match_info_fetch(match, 0);
	g_autofree char *tail = text_quote_tail(run.output, strlen(run.output));
	fail(error, REHONE_ERROR_FAILED, "%s could not be calibrated%s", job->what, tail);
	return NULL;
}

// All sides do the same work, so the slowest decides how much.
static char *calibrate(const Suite *suite, const JavaFile *file, Target *target, GError **error)
{
	progress_detail("calibrating %s", file->id);
	g_auto(GStrv) least = NULL;
	for (guint side = 0; side < suite->sides->len; side++) {
		g_autofree char *counts = calibrate_side(suite, file, target, side, error);
		if (!counts)
			return NULL;
		g_auto(GStrv) parts = g_strsplit(counts, ":", -1);
		for (guint i = 1; least && least[i]; i += 2)
			for (guint j = 1; parts[j]; j += 2)
				if (g_str_equal(least[i], parts[j]) &&
				    g_ascii_strtoull(parts[j + 1], NULL, 10) <
					    g_ascii_strtoull(least[i + 1], NULL, 10)) {
					g_free(least[i + 1]);
					least[i + 1] = g_strdup(parts[j + 1]);
				}
		least = least ? least : g_steal_pointer(&parts);
	}
	return g_strjoinv(":", least);
}

// One side alone keeps its counts whatever its runtime, so that separate runs do equal work too.
static char *cache_path(const Suite *suite, const JavaFile *file, const Target *target)
{
	g_autofree char *sides = suite->sides->len > 1 ? strings_join(suite->sides, "\n") : g_strdup("");
	const char *device = target_adb(target)		? adb_serial(target_adb(target))
			     : target_is_remote(target) ? target_name(target)
							: g_get_host_name();
	g_autofree char *key = g_strdup_printf(
		"%s\n%s\n%s\n%s\n%s\n%g\n%s", device, target_fact(target, FACT_MACHINE), suite->cpus ? suite->cpus : "",
		suite->options->cpuset ? suite->options->cpuset : "", file->hash, suite->options->run_seconds, sides);
	g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
	return g_build_filename(suite->directory, "calibration", hash, NULL);
}

Strings *suite_arguments(Suite *suite, const JavaFile *file, Target *target, bool verify, GError **error)
{
	// An old RunBench takes no counts, and calibrates in every run.
	if (suite_uses_main(suite, file) || (suite->sources->has_own_runner && !suite->sources->has_own_calibrator))
		return suite_training_arguments(suite, file);
	g_autofree char *path = cache_path(suite, file, target);
	g_autofree char *counts = text_read(path, NULL);
	if (!counts) {
		suite->calibrated++;
		if (!(counts = calibrate(suite, file, target, error)) || !file_write_text(path, counts, error))
			return NULL;
	}
	Strings *arguments = strings_from(
		STRV(suite->sources->has_own_runner ? OWN_RUNNER : OUR_RUNNER, verify ? NULL : "--noverify"));
	strings_add(arguments, counts);
	return arguments;
}

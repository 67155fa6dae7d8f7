#include "optimize/training.h"

#include "base/process.h"
#include "base/progress.h"
#include "base/tree.h"
#include "builder/effect.h"
#include "optimize/workloads.h"
#include "target/tracing.h"
#include "pgo/gcov.h"
#include "pgo/indexed.h"
#include "pgo/raw.h"
#include "pgo/version.h"

#include <math.h>
#include <sys/wait.h>

// The functions through which a process writes its profile.
#define PROFILE_WRITERS STRV("__llvm_profile_write_file", "__gcov_exit", "__gcov_dump", "__gcov_dump_one")

// A process that runs for less of the time, such as one between fork and exec, is not missed.
static const double notable_loss = 0.1;

typedef struct {
	Loop *loop;
	const Variant *variant;
	const char *raw;
	Tracing *tracing;
	Profile *profile; // Clang's sum.
	char *gcc_sum;
} Training;

static char *explain_loss(const Life *life)
{
	if (life->end == LIFE_UNFINISHED)
		return g_strdup("was still running when the workload ended. Have the workload stop it and wait for it");
	if (life->end == LIFE_REPLACED)
		return g_strdup("replaced itself through exec, which skips the exit handlers that write the profile");
	if (!WIFSIGNALED(life->wait_status))
		return g_strdup(
			"ended through _exit or quick_exit, which skip the exit handlers that write the profile. Have "
			"it call exit");
	g_autofree char *end = process_describe_end(life->wait_status);
	return g_strdup_printf("%s before it could write the profile. Have it exit by itself", end);
}

// The longest life that ended without a profile, or NULL. @share gets the share of the time that all such ran for.
static const Life *find_loss(const GArray *lives, double *share)
{
	const Life *longest = NULL;
	double lost = 0;
	double total = 0;
	for (guint i = 0; i < lives->len; i++) {
		const Life *life = &g_array_index(lives, Life, i);
		total += life->mapped ? (double)life->cpu_ns : 0;
		if (life->mapped && !life->hit) {
			lost += (double)life->cpu_ns;
			longest = !longest || life->cpu_ns > longest->cpu_ns ? life : longest;
		}
	}
	*share = total > 0 ? lost / total : 0;
	return longest;
}

static bool was_traced_unused(const GArray *lives)
{
	for (guint i = 0; i < lives->len; i++)
		if (g_array_index(lives, Life, i).mapped)
			return false;
	return lives->len > 0;
}

static bool fail_without_profile(const Training *training, const Workload *workload, const Run *run, GError **error)
{
	double share;
	const Life *life = find_loss(tracing_lives(training->tracing), &share);
	g_autofree char *cause = life ? explain_loss(life) : NULL;
	g_autofree char *log = workload_log(training->variant, workload, JOB_STDERR);
	// Without the tracer, all that is known is whether the file was opened.
	bool may_have_run = run->fields[RUN_OPENED] && !was_traced_unused(tracing_lives(training->tracing));
	const char *otherwise = may_have_run
					? "was killed, ended through _exit, or was not allowed to write the file"
					: "that ran was the wrong binary, not the instrumented one. Start it as $BIN";
	return fail(error, REHONE_ERROR_FAILED,
		    "workload %s wrote no profile: the program %s.\n  $ %s\n  its messages: %s", workload->name,
		    cause ? cause : otherwise, workload->command, path_for_user(log));
}

static void warn_of_loss(const Training *training, const Workload *workload)
{
	double share;
	const Life *life = find_loss(tracing_lives(training->tracing), &share);
	if (share < notable_loss || !tracing_covers_all(training->tracing))
		return;
	g_autofree char *cause = explain_loss(life);
	loop_note(training->loop, "Workload %s: %.0f%% of its work is missing from the profile, because a process %s.",
		  workload->name, 100 * share, cause);
}

// The tracer sees how each process ends. Where it cannot be used, training does without.
static bool run_workload(const Training *training, const Workload *workload, Run *run, GError **error)
{
	const Loop *loop = training->loop;
	if (!tree_reset(training->raw, error))
		return false;
	if (tracing_run(training->tracing, loop->target, workload_logged_job(loop, training->variant, workload), run,
			NULL))
		return true;
	return tree_reset(training->raw, error) &&
	       target_run(loop->target, workload_logged_job(loop, training->variant, workload), run, error);
}

static Strings *written_profiles(const char *raw)
{
	g_autoptr(Strings) names = tree_files(raw);
	Strings *paths = strings_new();
	FOR_EACH_STRING(name, names) {
		g_autofree char *path = g_build_filename(raw, name, NULL);
		struct stat status;
		if (stat(path, &status) == 0 && status.st_size > 0)
			strings_add(paths, path);
	}
	return paths;
}

// Counts take whole weights, so the least becomes 1 if that leaves the others whole, and 100 if not.
static guint64 whole_weight(const GPtrArray *workloads, const Workload *workload)
{
	double least = INFINITY;
	FOR_EACH(const Workload, other, workloads)
		least = fmin(least, other->weight);
	double scale = 1;
	FOR_EACH(const Workload, other, workloads)
		if (fabs(other->weight / least - round(other->weight / least)) > 1e-6)
			scale = 100;
	return (guint64)llround(scale * workload->weight / least);
}

static bool train_on(const Training *training, const Workload *workload, GError **error)
{
	Run run;
	if (!run_workload(training, workload, &run, error))
		return false;
	g_autoptr(Strings) paths = written_profiles(training->raw);
	if (paths->len == 0)
		return fail_without_profile(training, workload, &run, error);
	warn_of_loss(training, workload);

	const Loop *loop = training->loop;
	guint64 weight = whole_weight(loop->project->train, workload);
	if (loop->compiler->family == COMPILER_GCC)
		return gcov_add(loop->compiler, training->gcc_sum, training->raw, weight, error);
	FOR_EACH_STRING(path, paths)
		if (!raw_add_file(training->profile, path, weight, error))
			return false;
	return true;
}

static bool write_clang_profile(const Loop *loop, Profile *profile, Step *step, GError **error)
{
	unsigned version;
	g_autofree char *path = g_build_filename(step->folder, LLVM_PROFILE_NAME, NULL);
	strings_add(step->files, LLVM_PROFILE_NAME);
	return indexed_version_for(loop->compiler, step->folder, &version, error) &&
	       indexed_write(profile, version, path, error);
}

bool training_run(Loop *loop, const Variant *variant, const char *raw, Step *step, GError **error)
{
	g_autoptr(Tracing) tracing = tracing_new(variant->session->directory);
	FOR_EACH(const Artifact, artifact, variant->build->artifacts)
		if (!tracing_add_binary(tracing, artifact->path, artifact->symbols ? artifact->symbols : artifact->path,
					PROFILE_WRITERS, error))
			return false;
	g_autoptr(Profile) profile = profile_new();
	g_autofree char *gcc_sum = g_build_filename(step->folder, GCC_PROFILE_FOLDER, NULL);
	Training training = { loop, variant, raw, tracing, profile, gcc_sum };
	FOR_EACH(const Workload, workload, loop->project->train) {
		progress_detail("%s", workload->name);
		if (!train_on(&training, workload, error))
			return false;
	}
	if (loop->compiler->family == COMPILER_CLANG)
		return write_clang_profile(loop, profile, step, error);
	g_autoptr(Strings) names = tree_files(gcc_sum);
	FOR_EACH_STRING(name, names)
		strings_addf(step->files, GCC_PROFILE_FOLDER "/%s", name);
	return true;
}

bool training_drop_unrun(const Loop *loop, const Step *from, Step *to, GError **error)
{
	g_autoptr(Profile) profile = profile_new();
	g_autofree char *path = g_build_filename(from->folder, LLVM_PROFILE_NAME, NULL);
	if (!indexed_add_file(profile, path, error))
		return false;
	profile_drop_unrun(profile);
	return write_clang_profile(loop, profile, to, error);
}

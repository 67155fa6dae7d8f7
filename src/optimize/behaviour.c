#include "optimize/behaviour.h"

#include "base/tree.h"
#include "elf/dynamic.h"
#include "optimize/outputs.h"
#include "optimize/workloads.h"

enum {
	FIRST_SAMPLES = 2,
	// Two runs can agree by chance, on the time of day for one. A difference is checked against this many.
	MOST_SAMPLES = 8,
	STANDARD_STREAMS = 2,
};

// One run. Its streams are standard output, standard error and then the declared outputs.
typedef struct {
	Strings *loaded; // The names of the artifacts.
	GPtrArray *streams; // GBytes
	guint64 wall_ns;
} Observation;

static void observation_free(Observation *observation)
{
	g_ptr_array_unref(observation->loaded);
	g_ptr_array_unref(observation->streams);
	g_free(observation);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observation, observation_free)

static guint stream_count(const Workload *workload)
{
	return workload->apk ? 0 : STANDARD_STREAMS + workload->outputs->len;
}

static const char *stream_name(const Workload *workload, guint stream)
{
	static const char *const names[] = { "standard output", "standard error" };
	return stream < STANDARD_STREAMS ? names[stream] : workload->outputs->pdata[stream - STANDARD_STREAMS];
}

// A directory is read as the name and the hash of each file in it.
static GBytes *read_output(const char *path, GError **error)
{
	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		return file_read(path, error);
	g_autoptr(GString) listing = g_string_new(NULL);
	g_autoptr(Strings) names = tree_files(path);
	FOR_EACH_STRING(name, names) {
		g_autofree char *file = g_build_filename(path, name, NULL);
		g_autofree char *hash = file_sha256(file, NULL);
		g_string_append_printf(listing, "%s %s\n", name, hash ? hash : "-");
	}
	return g_string_free_to_bytes(g_steal_pointer(&listing));
}

// Messages may hold the program's path. Takes ownership of @output.
static GBytes *with_baseline_paths(const Loop *loop, const Variant *variant, GBytes *output)
{
	g_autofree char *own = g_strconcat(WORKSPACE_BUILDS "/", path_name(variant->session->products), NULL);
	g_autofree char *baseline =
		g_strconcat(WORKSPACE_BUILDS "/", path_name(loop->baseline->session->products), NULL);
	size_t length = strlen(own);
	size_t size = g_bytes_get_size(output);
	if (size == 0 || !memmem(g_bytes_get_data(output, NULL), size, own, length))
		return output;
	char *data = g_bytes_unref_to_data(output, &size);
	for (char *at = data; (at = memmem(at, size - (size_t)(at - data), own, length)); at += length)
		memcpy(at, baseline, length);
	return g_bytes_new_take(data, size);
}

static Observation *observe(const Loop *loop, const Variant *variant, const Workload *workload, guint64 timeout_ns,
			    GError **error)
{
	Job *job = workload_logged_job(loop, variant, workload, error);
	// The time of an app is only that of its start, and `am` has a limit of its own.
	if (job && !workload->apk)
		job_set_number(job, JOB_TIMEOUT_NS, timeout_ns);
	Run run;
	if (!job || !target_run(loop_target(loop, workload), job, &run, error))
		return NULL;
	if (workload->apk)
		run.fields[RUN_OPENED] = workload_packed_artifacts(loop, variant, workload);
	g_autoptr(Observation) observation = g_new(Observation, 1);
	*observation = (Observation){ strings_new(), g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
				      run.fields[RUN_WALL_NS] };
	for (guint i = 0; i < MIN(variant->build->artifacts->len, AGENT_MAX_WATCHES); i++)
		if (run.fields[RUN_OPENED] >> i & 1)
			strings_add(observation->loaded, build_binary(variant->build, i)->name);

	for (guint stream = 0; stream < stream_count(workload); stream++) {
		g_autofree char *path = stream < STANDARD_STREAMS
						? workload_log(variant, workload, stream == 0 ? JOB_STDOUT : JOB_STDERR)
						: workload_path(loop, variant, stream_name(workload, stream));
		GBytes *output = file_exists(path) ? read_output(path, error) : NULL;
		if (!file_exists(path))
			fail(error, REHONE_ERROR_FAILED, "workload %s (%s) did not write its output %s", workload->name,
			     variant->label, stream_name(workload, stream));
		if (!output)
			return NULL;
		// What a workload says of its own speed is meant to differ.
		if (stream < STANDARD_STREAMS && (workload->metric || workload->metric_pattern)) {
			g_bytes_unref(output);
			output = g_bytes_new_static("", 0);
		}
		g_ptr_array_add(observation->streams, with_baseline_paths(loop, variant, output));
	}
	return g_steal_pointer(&observation);
}

static GPtrArray *expectation(const Loop *loop, const Workload *workload)
{
	return g_hash_table_lookup(loop->expectations, workload);
}

static const Observation *first_observation(const Loop *loop, const Workload *workload)
{
	return expectation(loop, workload)->pdata[0];
}

static bool sample_baseline(const Loop *loop, const Workload *workload, GError **error)
{
	Observation *observation = observe(loop, loop->baseline, workload, 0, error);
	if (observation)
		g_ptr_array_add(expectation(loop, workload), observation);
	return observation != NULL;
}

static GPtrArray *samples_of(const Loop *loop, const Workload *workload, guint stream)
{
	GPtrArray *samples = g_ptr_array_new();
	FOR_EACH(const Observation, observation, expectation(loop, workload))
		g_ptr_array_add(samples, observation->streams->pdata[stream]);
	return samples;
}

static void note_repeatability(Loop *loop, const Workload *workload)
{
	for (guint stream = 0; stream < stream_count(workload); stream++) {
		g_autoptr(GPtrArray) samples = samples_of(loop, workload, stream);
		Repeatability repeats = outputs_repeatability(samples);
		if (repeats == REPEATS_MOSTLY || repeats == REPEATS_NOT)
			loop_note(loop,
				  "Workload %s: its %s varies from run to run, so %s compared with the baseline's.",
				  workload->name, stream_name(workload, stream),
				  repeats == REPEATS_NOT ? "it was not" : "only the words that repeat were");
	}
}

// Only a timed run reads it. Found later, a wrong setting would be blamed on a variant.
static bool check_own_metric(const Loop *loop, const Workload *workload, GError **error)
{
	if (workload->apk || (!workload->metric && !workload->metric_pattern))
		return true;
	Job *job = workload_timed_job(loop, loop->baseline, workload, error);
	Run run;
	return job && target_run(loop_target(loop, workload), job, &run, error);
}

// Adds the time of a run to @seconds.
static bool learn_workload(Loop *loop, const Workload *workload, double *seconds, GError **error)
{
	g_hash_table_insert(loop->expectations, (void *)workload,
			    g_ptr_array_new_with_free_func((GDestroyNotify)observation_free));
	for (int i = 0; i < FIRST_SAMPLES; i++) {
		if (!sample_baseline(loop, workload, error))
			return false;
		g_autoptr(Strings) changes = guard_changes(loop->guard);
		g_autofree char *names = strings_summary(changes);
		if (changes->len > 0)
			return fail(error, REHONE_ERROR_FAILED,
				    "workload %s changed files in your tree: %s.\n"
				    "  Have it write to $TMP, or list them under its `outputs` in " PROJECT_FILE,
				    workload->name, names);
	}
	if (workload->apk && first_observation(loop, workload)->loaded->len == 0)
		return fail(error, REHONE_ERROR_FAILED,
			    "workload %s: %s does not hold this build's %s. Have the build pack it", workload->name,
			    workload->apk, build_binary(loop->baseline->build, 0)->name);
	if (first_observation(loop, workload)->loaded->len == 0)
		return fail(error, REHONE_ERROR_FAILED,
			    "workload %s runs the wrong binary, or none: it never loaded this build's %s, so it would "
			    "write no "
			    "profile and show no gain.\n  $ %s\n"
			    "  Start the program as $BIN, and put the command in single quotes",
			    workload->name, build_binary(loop->baseline->build, 0)->name, workload->command);
	note_repeatability(loop, workload);
	*seconds += (double)first_observation(loop, workload)->wall_ns / 1e9;
	return check_own_metric(loop, workload, error);
}

static bool check_all_trained(const Loop *loop, GError **error)
{
	const GPtrArray *artifacts = loop->baseline->build->artifacts;
	for (guint i = 0; i < MIN(artifacts->len, AGENT_MAX_WATCHES); i++) {
		const Artifact *artifact = artifacts->pdata[i];
		bool loaded = false;
		FOR_EACH(const Workload, workload, loop->project->train)
			loaded |= strings_contain(first_observation(loop, workload)->loaded, artifact->name);
		if (!loaded)
			return fail(error, REHONE_ERROR_FAILED,
				    "no training workload loaded %s. Either none uses it, or the wrong binary is found "
				    "first, "
				    "through an RPATH or a wrapper script. The build's files are below $OUT",
				    path_for_user(artifact->path));
	}
	return true;
}

bool behaviour_learn(Loop *loop, GError **error)
{
	FOR_EACH(const Workload, workload, loop->project->train)
		if (!learn_workload(loop, workload, &loop->training_seconds, error))
			return false;
	FOR_EACH(const Workload, workload, loop->project->test)
		if (!learn_workload(loop, workload, &loop->test_seconds, error))
			return false;
	return check_all_trained(loop, error);
}

static char *find_difference(const Loop *loop, const Workload *workload, const Observation *observation)
{
	for (guint stream = 0; stream < observation->streams->len; stream++) {
		g_autoptr(GPtrArray) samples = samples_of(loop, workload, stream);
		g_autofree char *difference = outputs_difference(samples, observation->streams->pdata[stream]);
		if (difference)
			return g_strdup_printf("output differs from the baseline's: %s of %s: %s",
					       stream_name(workload, stream), workload->name, difference);
	}
	return NULL;
}

static bool check_workload(Loop *loop, const Variant *variant, const Workload *workload, GError **error)
{
	g_autoptr(GError) cause = NULL;
	// A miscompiled loop may never end.
	guint64 timeout_ns = 20 * first_observation(loop, workload)->wall_ns + G_GUINT64_CONSTANT(30000000000);
	g_autoptr(Observation) observation = observe(loop, variant, workload, timeout_ns, &cause);
	if (error_is(cause, REHONE_ERROR_FAILED) && target_is_reachable(loop_target(loop, workload)))
		return fail(error, REHONE_ERROR_CHECK, "behaviour differs from the baseline's: %s", cause->message);
	if (!observation)
		return fail_with(error, g_steal_pointer(&cause));
	FOR_EACH_STRING(name, first_observation(loop, workload)->loaded)
		if (!strings_contain(observation->loaded, name))
			return fail(error, REHONE_ERROR_CHECK, "workload %s did not load this variant's %s",
				    workload->name, name);

	for (;;) {
		g_autofree char *difference = find_difference(loop, workload, observation);
		if (!difference)
			break;
		if (expectation(loop, workload)->len >= MOST_SAMPLES)
			return fail(error, REHONE_ERROR_CHECK, "%s", difference);
		if (!sample_baseline(loop, workload, error))
			return false;
	}
	note_repeatability(loop, workload);
	return true;
}

static Strings *only_in(GHashTable *these, GHashTable *others)
{
	Strings *names = strings_new();
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, these);
	for (void *name; g_hash_table_iter_next(&iterator, &name, NULL);)
		if (!g_hash_table_contains(others, name))
			strings_add(names, name);
	strings_sort(names);
	return names;
}

static bool check_exports(const Artifact *baseline, const Artifact *variant, GError **error)
{
	g_autoptr(Binary) before = binary_open(baseline->path, error);
	g_autoptr(Binary) after = before ? binary_open(variant->path, error) : NULL;
	if (!after)
		return false;
	g_autoptr(GHashTable) expected = dynamic_exports(before);
	g_autoptr(GHashTable) exported = dynamic_exports(after);
	g_autoptr(Strings) lost = only_in(expected, exported);
	g_autoptr(Strings) gained = only_in(exported, expected);
	g_autofree char *names = strings_summary(lost->len ? lost : gained);
	return lost->len + gained->len == 0 ||
	       fail(error, REHONE_ERROR_CHECK, "exported symbols differ from the baseline's: %s %s %s", variant->name,
		    lost->len ? "lacks" : "also has", names);
}

bool behaviour_check(Loop *loop, const Variant *variant, GError **error)
{
	FOR_EACH(const Artifact, before, loop->baseline->build->artifacts)
		FOR_EACH(const Artifact, after, variant->build->artifacts)
			if (g_strcmp0(path_below(before->path, loop->baseline->session->products),
				      path_below(after->path, variant->session->products)) == 0 &&
			    !check_exports(before, after, error))
				return false;
	if (!loop->targets)
		return true;
	FOR_EACH(const Workload, workload, loop->project->train)
		if (!check_workload(loop, variant, workload, error))
			return false;
	FOR_EACH(const Workload, workload, loop->project->test)
		if (!check_workload(loop, variant, workload, error))
			return false;
	return true;
}

#include "optimize/workloads.h"

#include "base/shell.h"

// Every variant gets the same $TMP, and paths of the same length: the size of the environment moves the stack.
static char *scratch_path(const Loop *loop)
{
	return workspace_path(loop->workspace, WORKSPACE_WORK, "tmp");
}

static Strings *variables_for(const Loop *loop, const Variant *variant)
{
	g_autofree char *scratch = scratch_path(loop);
	Strings *variables = strings_new();
	strings_addf(variables, "BIN=%s", variant->build->run);
	strings_addf(variables, "OUT=%s", variant->session->products);
	strings_addf(variables, "TMP=%s", scratch);
	return variables;
}

char *workload_path(const Loop *loop, const Variant *variant, const char *path)
{
	g_autoptr(Strings) variables = variables_for(loop, variant);
	g_autofree char *expanded = shell_expand(path, strings_strv(variables));
	return g_canonicalize_filename(expanded, loop->project->root);
}

static void set_environment(Job *job, const Variant *variant, const Workload *workload, const Strings *variables)
{
	// These would send the profile elsewhere.
	static const char *const unset[] = { "LLVM_PROFILE_FILE", "GCOV_PREFIX", "GCOV_PREFIX_STRIP" };
	for (size_t i = 0; i < G_N_ELEMENTS(unset); i++)
		job_set(job, JOB_ENVIRONMENT, unset[i]);
	g_autoptr(Strings) settings = strings_new();
	FOR_EACH_STRING(setting, workload->environment)
		g_ptr_array_add(settings, shell_expand(setting, strings_strv(variables)));
	job_set_all(job, JOB_ENVIRONMENT, settings);
	if (variant->build->library_path->len == 0)
		return;

	g_autoptr(Strings) directories = strings_copy(variant->build->library_path);
	const char *others = fields_get(settings, "LD_LIBRARY_PATH");
	others = others ? others : g_getenv("LD_LIBRARY_PATH");
	if (others && *others)
		strings_add(directories, others);
	g_autofree char *path = strings_join(directories, ":");
	job_set(job, JOB_ENVIRONMENT "=LD_LIBRARY_PATH", path);
}

static Job *command_job(const Loop *loop, const Variant *variant, const Workload *workload, bool preparation)
{
	g_autoptr(Strings) variables = variables_for(loop, variant);
	g_autofree char *what =
		g_strdup_printf("%sworkload %s (%s)", preparation ? "preparing " : "", workload->name, variant->label);
	Job *job = job_new_shell(what, preparation ? workload->prepare : workload->command, strings_strv(variables));
	job_set_directory(job, loop->project->root);
	set_environment(job, variant, workload, variables);
	return job;
}

static Job *workload_job(const Loop *loop, const Variant *variant, const Workload *workload)
{
	Job *job = command_job(loop, variant, workload, false);
	job_set_number(job, JOB_EXIT_STATUS, (guint64)workload->exit_status);
	g_autofree char *scratch = scratch_path(loop);
	job_set(job, JOB_SCRATCH, scratch);
	FOR_EACH_STRING(output, workload->outputs) {
		g_autofree char *path = workload_path(loop, variant, output);
		job_set(job, JOB_REMOVE, path);
	}
	if (workload->prepare)
		job_set_number(job, JOB_PREPARE, target_add(loop->target, command_job(loop, variant, workload, true)));
	return job;
}

Job *workload_timed_job(const Loop *loop, const Variant *variant, const Workload *workload)
{
	Job *job = workload_job(loop, variant, workload);
	if (loop->project->goal != GOAL_STARTUP)
		return job;
	job_set(job, JOB_EVICT, variant->build->run);
	FOR_EACH(const Artifact, artifact, variant->build->artifacts)
		job_set(job, JOB_EVICT, artifact->path);
	return job;
}

char *workload_log(const Variant *variant, const Workload *workload, const char *stream)
{
	g_autofree char *name = g_uri_escape_string(workload->name, NULL, TRUE);
	return g_strdup_printf("%s/%s.%s", variant->session->directory, name, stream);
}

Job *workload_logged_job(const Loop *loop, const Variant *variant, const Workload *workload)
{
	Job *job = workload_job(loop, variant, workload);
	static const char *const streams[] = { JOB_STDOUT, JOB_STDERR };
	for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
		g_autofree char *log = workload_log(variant, workload, streams[i]);
		// The last run's log may still be mapped, so it must be replaced and not cut short.
		job_set(job, JOB_REMOVE, log);
		job_set(job, streams[i], log);
	}
	FOR_EACH(const Artifact, artifact, variant->build->artifacts)
		job_set(job, JOB_WATCH, artifact->path);
	return job;
}

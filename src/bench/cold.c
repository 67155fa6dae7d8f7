#include "bench/cold.h"

#include "base/files.h"
#include "base/tree.h"
#include "target/tracing.h"

static bool is_system_file(const char *path)
{
	static const char *const places[] = { "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/bin",
					      "/lib",	  "/lib64",	"/bin",	      "/system",
					      "/apex",	  "/vendor",	"/nix/store", NULL };
	for (const char *const *place = places; *place; place++)
		if (path_below(path, *place))
			return true;
	return false;
}

// The programs and scripts that the command's own words name, other than shells.
static Strings *named_programs(const char *command)
{
	Strings *programs = strings_new();
	g_auto(GStrv) words = NULL;
	g_shell_parse_argv(command, NULL, &words, NULL);
	for (char **word = words; word && *word; word++) {
		g_autofree char *found = g_find_program_in_path(*word);
		g_autofree char *real = found ? path_resolve(found) : NULL;
		if (real && !g_strv_contains(STRV("sh", "bash", "dash", "env"), path_name(*word)))
			strings_add_once(programs, real);
	}
	return programs;
}

static bool evict_named(Job *job, const char *path, GError **error)
{
	if (!file_exists(path))
		return fail_errno(error, REHONE_ERROR_INPUT, "--evict %s", path);
	bool directory = g_file_test(path, G_FILE_TEST_IS_DIR);
	g_autoptr(Strings) names = directory ? tree_files(path) : strings_from(STRV(""));
	FOR_EACH_STRING(name, names) {
		g_autofree char *file = g_build_filename(path, name, NULL);
		if (g_file_test(file, G_FILE_TEST_IS_REGULAR))
			job_set(job, JOB_EVICT, file);
	}
	return true;
}

// The C library, for one, is always in use by others. The program and its own libraries must not be.
static void evict_loaded(Job *job, const Strings *loaded)
{
	g_autoptr(Strings) programs = named_programs(job->command);
	FOR_EACH_STRING(path, loaded)
		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			job_set(job,
				is_system_file(path) && !strings_contain(programs, path) ? JOB_EVICT_SHARED : JOB_EVICT,
				path);
	// A script is read, not mapped.
	FOR_EACH_STRING(path, programs)
		if (!strings_contain(loaded, path))
			job_set(job, is_system_file(path) ? JOB_EVICT_SHARED : JOB_EVICT, path);
}

bool cold_prepare(Target *target, Job *job, Job *probe, const char *const *named, GError **error)
{
	g_autoptr(Job) owned = probe;
	for (; named && *named; named++)
		if (!evict_named(job, *named, error))
			return false;
	g_autofree char *directory = g_dir_make_tmp("rehone-XXXXXX", error);
	if (!directory)
		return false;
	g_autoptr(Tracing) tracing = tracing_new(directory);
	tracing_set(tracing, PLAN_LIST_FILES, "");
	const Strings *loaded = tracing_files(tracing);
	bool traced = tracing_run(tracing, target, g_steal_pointer(&owned), NULL, error);
	tree_remove(directory, NULL);
	// With --ignore-failure, the tracer's own failure is ignored too.
	if (!traced || (loaded->len == 0 &&
			!fail(error, REHONE_ERROR_FAILED, "--cold needs ptrace, to see what %s loads", job->what)))
		return false;
	evict_loaded(job, loaded);
	return true;
}

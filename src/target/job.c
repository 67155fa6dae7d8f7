#include "target/job.h"

#include "base/fields.h"
#include "base/shell.h"

Job *job_new(const char *what, const char *command, const char *const *argv)
{
	Job *job = g_new0(Job, 1);
	job->fields = strings_new();
	job->pushed = strings_new();
	job->pulled = strings_new();
	job->what = g_strdup(what);
	job->command = g_strdup(command);
	job_wrap(job, argv);
	return job;
}

Job *job_new_shell(const char *what, const char *command, const char *const *variables)
{
	g_autoptr(Strings) argv = shell_argv(command, variables);
	Job *job = job_new(what, command, strings_strv(argv));
	job->is_users = true;
	for (; variables && *variables; variables++)
		job_set(job, JOB_ENVIRONMENT, *variables);
	return job;
}

Job *job_new_words(const char *const *argv)
{
	g_autofree char *command = shell_join(argv);
	Job *job = job_new("the command", command, argv);
	job->is_users = true;
	return job;
}

void job_free(Job *job)
{
	g_ptr_array_unref(job->fields);
	g_ptr_array_unref(job->pushed);
	g_ptr_array_unref(job->pulled);
	g_free(job->what);
	g_free(job->command);
	g_free(job);
}

void job_set(Job *job, const char *key, const char *value)
{
	fields_add(job->fields, key, value);
}

void job_set_number(Job *job, const char *key, guint64 value)
{
	strings_addf(job->fields, "%s=%" G_GUINT64_FORMAT, key, value);
}

void job_set_all(Job *job, const char *key, const Strings *values)
{
	fields_add_all(job->fields, key, values);
}

void job_set_directory(Job *job, const char *directory)
{
	job_set(job, JOB_DIRECTORY, directory);
	strings_addf(job->fields, JOB_ENVIRONMENT "=PWD=%s", directory);
}

void job_wrap(Job *job, const char *const *prefix)
{
	for (int i = 0; prefix[i]; i++)
		g_ptr_array_insert(job->fields, i, g_strconcat(JOB_ARGUMENT "=", prefix[i], NULL));
}

void job_push(Job *job, const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	strings_add_once(job->pushed, absolute);
}

void job_pull(Job *job, const char *path)
{
	strings_add_once(job->pulled, path);
}

bool job_check_cpus(const char *cpus, const char *where, GError **error)
{
	return !cpus ||
	       g_regex_match_simple("^(big|little|[0-9]+(-[0-9]+)?(,[0-9]+(-[0-9]+)?)*)$", cpus, G_REGEX_RAW, 0) ||
	       fail(error, REHONE_ERROR_INPUT, "%s: '%s' is not big, little or a list such as 0,2-3", where, cpus);
}

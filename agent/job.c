#include "agent/job.h"

#include "agent/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Job **jobs;
static unsigned job_count;

void job_add(void)
{
	Job *job = allocate(sizeof *job);
	job->number = job_count;
	for (char **variable = environ; *variable; variable++)
		list_add(&job->environment, *variable);
	jobs = grow(jobs, job_count, sizeof(Job *));
	jobs[job_count++] = job;
}

const Job *job_find(unsigned long number)
{
	errno = 0;
	if (number >= job_count)
		die("the agent has no job %lu", number);
	return jobs[number];
}

static void change_environment(Job *job, const char *change)
{
	size_t name_length = strcspn(change, "=");
	List changed = { 0 };
	for (size_t i = 0; i < job->environment.count; i++) {
		const char *variable = job->environment.items[i];
		if (strncmp(variable, change, name_length) != 0 || variable[name_length] != '=')
			list_add(&changed, variable);
	}
	if (change[name_length])
		list_add(&changed, change);
	free(job->environment.items);
	job->environment = changed;
}

void job_describe(const char *field)
{
	Job *job = (Job *)job_find(job_count - 1UL);
	const char *value;
	if ((value = field_value(field, JOB_ARGUMENT)))
		list_add(&job->argv, value);
	else if ((value = field_value(field, JOB_ENVIRONMENT)))
		change_environment(job, value);
	else if ((value = field_value(field, JOB_DIRECTORY)))
		job->directory = value;
	else if ((value = field_value(field, JOB_STDIN)))
		job->input = value;
	else if ((value = field_value(field, JOB_STDOUT)))
		job->output = value;
	else if ((value = field_value(field, JOB_STDERR)))
		job->errors = value;
	else if ((value = field_value(field, JOB_EXIT_STATUS)))
		job->exit_status = (int)strtol(value, NULL, 10);
	else if ((value = field_value(field, JOB_REMOVE)))
		list_add(&job->remove, value);
	else if ((value = field_value(field, JOB_SCRATCH)))
		job->scratch = value;
	else if ((value = field_value(field, JOB_PREPARE)))
		job->prepare = job_find(strtoul(value, NULL, 10));
	else if ((value = field_value(field, JOB_EVICT)))
		list_add(&job->evict, value);
	else if ((value = field_value(field, JOB_WATCH)))
		list_add(&job->watch, value);
	else
		die("the agent does not know the request '%s'", field);
}

char *job_find_program(const Job *job)
{
	const char *name = job->argv.items[0];
	if (strchr(name, '/'))
		return format("%s", name);

	const char *path = "/usr/bin:/bin";
	for (size_t i = 0; i < job->environment.count; i++)
		if (after(job->environment.items[i], "PATH="))
			path = after(job->environment.items[i], "PATH=");
	for (;; path += strcspn(path, ":") + 1) {
		int length = (int)strcspn(path, ":");
		char *candidate = format("%.*s/%s", length ? length : 1, length ? path : ".", name);
		struct stat status;
		if (stat(candidate, &status) == 0 && S_ISREG(status.st_mode) && access(candidate, X_OK) == 0)
			return candidate;
		free(candidate);
		if (path[length] == '\0')
			return NULL;
	}
}

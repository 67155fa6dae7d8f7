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

static bool set_field(Job *job, const char *field)
{
	const struct {
		const char *key;
		const char **text;
		List *list;
		bool *flag;
	} fields[] = {
		{ JOB_ARGUMENT, .list = &job->argv },	 { JOB_DIRECTORY, .text = &job->directory },
		{ JOB_STDIN, .text = &job->input },	 { JOB_STDOUT, .text = &job->output },
		{ JOB_STDERR, .text = &job->errors },	 { JOB_ANY_STATUS, .flag = &job->any_status },
		{ JOB_UNTIL, .text = &job->until },	 { JOB_FORWARD, .flag = &job->forward },
		{ JOB_ECHO, .flag = &job->echo },	 { JOB_KEEP_CHILDREN, .flag = &job->keep_children },
		{ JOB_CPUS, .text = &job->cpus },	 { JOB_CPUSET, .text = &job->cpuset },
		{ JOB_COUNTER, .list = &job->counters }, { JOB_REMOVE, .list = &job->remove },
		{ JOB_SCRATCH, .text = &job->scratch },	 { JOB_PREPARE, .list = &job->prepare },
		{ JOB_EVICT, .list = &job->evict },	 { JOB_EVICT_SHARED, .list = &job->evict_shared },
		{ JOB_WATCH, .list = &job->watch },	 { JOB_CONCLUDE, .list = &job->conclude },
	};
	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		const char *value = field_value(field, fields[i].key);
		if (!value)
			continue;
		if (fields[i].text)
			*fields[i].text = value;
		else if (fields[i].list)
			list_add(fields[i].list, value);
		else if (fields[i].flag)
			*fields[i].flag = true;
		return true;
	}
	return false;
}

void job_describe(const char *field)
{
	Job *job = (Job *)job_find(job_count - 1UL);
	const char *value;
	if ((value = field_value(field, JOB_ENVIRONMENT)))
		change_environment(job, value);
	else if ((value = field_value(field, JOB_EXIT_STATUS)))
		job->exit_status = (int)strtol(value, NULL, 10);
	else if ((value = field_value(field, JOB_TIMEOUT_NS)))
		job->timeout_ns = strtoull(value, NULL, 10);
	else if (!set_field(job, field))
		die("the agent does not know the request '%s'", field);
}

static const char *search_path(const Job *job)
{
	const char *name = job->argv.items[0];
	if (strchr(name, '/'))
		return name;

	const char *path = "/usr/bin:/bin:/system/bin";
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

const char *job_find_program(const Job *job)
{
	if (!job->program)
		jobs[job->number]->program = search_path(job);
	return job->program;
}

#include "agent/run.h"

#include "agent/cache.h"
#include "agent/child.h"

#include <errno.h>
#include <ftw.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
			int type __attribute__((unused)), struct FTW *position __attribute__((unused)))
{
	return remove(path);
}

static bool remove_tree(const char *path)
{
	return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
	       reply_error("cannot remove %s", path);
}

static bool clear_the_way(const Job *job)
{
	if (job->directory && chdir(job->directory) != 0)
		return reply_error("cannot enter %s", job->directory);
	for (size_t i = 0; i < job->remove.count; i++)
		if (!remove_tree(job->remove.items[i]))
			return false;
	return !job->scratch || (remove_tree(job->scratch) &&
				 (mkdir(job->scratch, 0777) == 0 || reply_error("cannot create %s", job->scratch)));
}

static uint64_t opened_files(int notices, const int *watches, size_t count)
{
	uint64_t opened = 0;
	struct inotify_event event;
	while (read(notices, &event, sizeof event) == sizeof event)
		for (size_t i = 0; i < count; i++)
			if (event.wd == watches[i] && (event.mask & IN_OPEN))
				opened |= UINT64_C(1) << i;
	return opened;
}

static bool run_watched(const Job *job, Run *run)
{
	// Closing one takes the kernel milliseconds, so it is kept.
	static int notices = -1;
	if (notices < 0 && (notices = inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) < 0)
		return reply_error("cannot watch files (see fs.inotify.max_user_instances)");

	int watches[AGENT_MAX_WATCHES];
	size_t count = job->watch.count < AGENT_MAX_WATCHES ? job->watch.count : AGENT_MAX_WATCHES;
	for (size_t i = 0; i < count; i++)
		if ((watches[i] = inotify_add_watch(notices, job->watch.items[i], IN_OPEN | IN_ONESHOT)) < 0)
			return reply_error("cannot watch %s", job->watch.items[i]);
	bool ran = child_run(job, run);
	for (size_t i = 0; i < count; i++)
		inotify_rm_watch(notices, watches[i]);
	run->fields[RUN_OPENED] = opened_files(notices, watches, count);
	return ran;
}

// A preparation is reported only if it fails.
static bool run_and_reply(const Job *job, bool preparation)
{
	if (!clear_the_way(job) || (job->prepare && !run_and_reply(job->prepare, true)))
		return false;
	for (size_t i = 0; i < job->evict.count; i++)
		if (!cache_evict(job->evict.items[i]))
			return false;

	Run run = { .fields[RUN_JOB] = job->number };
	if (!(job->watch.count ? run_watched(job, &run) : child_run(job, &run)))
		return false;
	int status = (int)run.fields[RUN_WAIT_STATUS];
	bool succeeded = WIFEXITED(status) && WEXITSTATUS(status) == job->exit_status;
	run.fields[RUN_SUCCEEDED] = succeeded;
	if (!succeeded)
		reply(REPLY_OUTPUT, child_output());
	if (!succeeded || !preparation)
		reply_ran(&run);
	return succeeded;
}

bool run_job(const Job *job)
{
	return run_and_reply(job, false);
}

#include "agent/child.h"

#include "agent/cpus.h"
#include "agent/strays.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	OUTPUT_KEPT = 4096,
	PIPE_BYTES = 1 << 20,
	// Time for make to delete a half-written target.
	GRACE_MS = 1000,
	STREAM_COUNT = 3,
};

static sigset_t original_mask;
static int signals;
// A pipe, since some programs skip their work when they write to /dev/null.
static int output_pipe[2];
static char output[OUTPUT_KEPT + 1];
static size_t output_length;

void child_set_up(void)
{
	sigset_t handled;
	sigemptyset(&handled);
	static const int numbers[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGPIPE };
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		sigaddset(&handled, numbers[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &handled, &original_mask);
	signals = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals < 0 || pipe2(output_pipe, O_CLOEXEC) != 0)
		die("the agent cannot start");
	fcntl(output_pipe[0], F_SETFL, O_NONBLOCK);
	fcntl(output_pipe[0], F_SETPIPE_SZ, PIPE_BYTES);
	fcntl(HOST_STDOUT_FD, F_SETFD, FD_CLOEXEC);
	strays_adopt();
}

const char *child_output(void)
{
	for (size_t i = 0; i < output_length; i++)
		if (output[i] == '\0')
			output[i] = ' ';
	output[output_length] = '\0';
	return output;
}

// Returns whether there was any.
static bool drain_output(void)
{
	static char block[65536];
	ssize_t count = read(output_pipe[0], block, sizeof block);
	if (count <= 0)
		return false;
	size_t fresh = (size_t)count < OUTPUT_KEPT ? (size_t)count : OUTPUT_KEPT;
	size_t old = output_length + fresh < OUTPUT_KEPT ? output_length : OUTPUT_KEPT - fresh;
	memmove(output, output + output_length - old, old);
	memcpy(output + old, block + (size_t)count - fresh, fresh);
	output_length = old + fresh;
	return true;
}

static int open_output(const char *path)
{
	if (!path || equals(path, HOST_STDOUT) || equals(path, HOST_STDERR)) {
		int stream = !path ? output_pipe[1] : equals(path, HOST_STDOUT) ? HOST_STDOUT_FD : STDERR_FILENO;
		return fcntl(stream, F_DUPFD_CLOEXEC, 0);
	}
	// Appending lets both streams name one file.
	return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
}

static bool open_streams(const Job *job, int streams[STREAM_COUNT])
{
	const char *const paths[] = { job->input ? job->input : "/dev/null", job->output, job->errors };
	for (int i = 0; i < STREAM_COUNT; i++) {
		streams[i] = i == STDIN_FILENO ? open(paths[i], O_RDONLY | O_CLOEXEC) : open_output(paths[i]);
		if (streams[i] < 0)
			return reply_error("cannot open %s", paths[i] ? paths[i] : "a pipe");
	}
	return true;
}

static uint64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

// vfork keeps the cost of starting a command, which is part of every time we report, as low as it can be.
// NOLINTBEGIN(*vfork,*Vfork,*unsafe-functions,cert-msc24-c,cert-msc33-c)
static pid_t start(const Job *job, const char *program, const int streams[STREAM_COUNT])
{
	static volatile int exec_error;
	exec_error = 0;
	pid_t child = vfork();
	if (child == 0) {
		setpgid(0, 0);
		cpus_release();
		for (int i = 0; i < STREAM_COUNT; i++)
			dup2(streams[i], i);
		sigprocmask(SIG_SETMASK, &original_mask, NULL);
		execvpe(program, (char *const *)job->argv.items, (char *const *)job->environment.items);
		exec_error = errno;
		_exit(PLAIN_FAILURE);
	}
	if (child < 0 || !exec_error)
		return child;
	waitpid(child, NULL, 0);
	errno = exec_error;
	return -1;
}
// NOLINTEND(*vfork,*Vfork,*unsafe-functions,cert-msc24-c,cert-msc33-c)

static _Noreturn void abandon(pid_t child)
{
	kill(-child, SIGTERM);
	for (int waited_ms = 0; waited_ms < GRACE_MS && waitpid(-1, NULL, WNOHANG) >= 0; waited_ms++)
		usleep(1000);
	strays_kill(child);
	exit(PLAIN_FAILURE);
}

static uint64_t nanoseconds(struct timeval time)
{
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static void record_usage(Run *run, const struct rusage *usage)
{
	run->fields[RUN_USER_NS] = nanoseconds(usage->ru_utime);
	run->fields[RUN_SYSTEM_NS] = nanoseconds(usage->ru_stime);
	run->fields[RUN_PEAK_RSS_BYTES] = (uint64_t)usage->ru_maxrss * 1024;
	run->fields[RUN_MAJOR_FAULTS] = (uint64_t)usage->ru_majflt;
	run->fields[RUN_MINOR_FAULTS] = (uint64_t)usage->ru_minflt;
	run->fields[RUN_READ_BYTES] = (uint64_t)usage->ru_inblock * 512;
	run->fields[RUN_CONTEXT_SWITCHES] = (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw);
}

static void await(pid_t child, uint64_t started_ns, Run *run)
{
	struct pollfd events[] = {
		{ .fd = signals, .events = POLLIN },
		{ .fd = output_pipe[0], .events = POLLIN },
		{ .fd = STDIN_FILENO, .events = POLLRDHUP },
	};
	for (;;) {
		poll(events, COUNT_OF(events), -1);
		uint64_t woken_ns = now_ns();
		if (events[2].revents)
			abandon(child);
		if (events[0].revents) {
			struct signalfd_siginfo signal;
			if (read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD)
				abandon(child);
			int status;
			struct rusage usage;
			if (wait4(child, &status, WNOHANG, &usage) == child) {
				run->fields[RUN_WALL_NS] = woken_ns - started_ns;
				run->fields[RUN_WAIT_STATUS] = (uint64_t)status;
				record_usage(run, &usage);
				return;
			}
		}
		if (events[1].revents)
			drain_output();
	}
}

static bool start_and_await(const Job *job, const int streams[STREAM_COUNT], Run *run)
{
	char *program = job_find_program(job);
	errno = 0;
	if (!program)
		return reply_error("%s: command not found", job->argv.items[0]);

	output_length = 0;
	cpus_go_home();
	uint64_t started_ns = now_ns();
	pid_t child = start(job, program, streams);
	cpus_release();
	if (child > 0) {
		await(child, started_ns, run);
		strays_kill(child);
		while (drain_output())
			continue;
	} else {
		reply_error("cannot run %s", program);
	}
	free(program);
	return child > 0;
}

bool child_run(const Job *job, Run *run)
{
	int streams[STREAM_COUNT] = { -1, -1, -1 };
	bool ran = open_streams(job, streams) && start_and_await(job, streams, run);
	for (int i = 0; i < STREAM_COUNT; i++)
		if (streams[i] >= 0)
			close(streams[i]);
	return ran;
}

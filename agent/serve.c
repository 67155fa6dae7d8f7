#include "agent/serve.h"

#include "agent/child.h"
#include "agent/cpus.h"
#include "agent/files.h"
#include "agent/home.h"
#include "agent/request.h"
#include "agent/run.h"
#include "agent/strays.h"
#include "agent/streams.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

// When its link drops, a server may kill what it has started. That is only the parent, so the child can still clean up.
static void outlive_the_link(void)
{
	struct termios modes;
	if (tcgetattr(STDIN_FILENO, &modes) == 0) {
		cfmakeraw(&modes);
		tcsetattr(STDIN_FILENO, TCSANOW, &modes);
	}
	pid_t child = fork();
	int status;
	if (child < 0)
		die("the agent cannot start");
	if (child > 0)
		_exit(waitpid(child, &status, 0) == child && status == 0 ? 0 : PLAIN_FAILURE);
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGHUP);
	// Commands would inherit what the server has left ignored.
	static const int numbers[] = { SIGINT, SIGQUIT, SIGHUP, SIGPIPE };
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		signal(numbers[i], SIG_DFL);
}

static void tell_facts(const char *folder)
{
	const char *home = *folder ? home_path("") : ".";
	struct utsname system;
	struct stat status = { 0 };
	struct statfs file_system = { 0 };
	uname(&system);
	stat(home, &status);
	statfs(home, &file_system);
	reply(FACT_MACHINE, system.machine);
	reply(FACT_KERNEL, system.release);
	reply(FACT_PAGE_SIZE, format("%ld", sysconf(_SC_PAGESIZE)));
	reply(FACT_USER, format("%u", geteuid()));
	reply(FACT_HOME, home);
	reply(FACT_DEVICE, format("%u:%u", major(status.st_dev), minor(status.st_dev)));
	reply(FACT_FILE_SYSTEM, format("%lx", (unsigned long)file_system.f_type));
}

static void finish_answer(void)
{
	reply(REPLY_DONE, "");
	reply_flush();
}

static void say_goodbye(void)
{
	reply(REPLY_GONE, "");
	reply_flush();
}

static void run_batch(const char *numbers)
{
	cpus_choose_home();
	// A request that comes meanwhile takes the place of this one.
	char *copy = format("%s", numbers);
	for (char *at = copy, *end;; at = end) {
		unsigned long number = strtoul(at, &end, 10);
		if (end == at || !run_job(job_find(number)))
			break;
	}
	free(copy);
	finish_answer();
}

void serve(const char *folder, bool remote)
{
	static char replies[65536];
	setvbuf(stdout, replies, _IOFBF, sizeof replies);
	if (remote)
		outlive_the_link();
	streams_set_up(remote);
	child_set_up();
	fputs(AGENT_NOTICE AGENT_READY "\n", stdout);
	atexit(say_goodbye);
	if (*folder)
		home_claim(folder);
	tell_facts(folder);
	finish_answer();

	size_t size;
	for (const char *field; (field = request_next(&size));) {
		if (field_value(field, REQUEST_RUN))
			run_batch(field_value(field, REQUEST_RUN));
		else if (field_value(field, REQUEST_JOB))
			job_add();
		else if (field_value(field, REQUEST_ANSWER))
			finish_answer();
		else if (field_value(field, REQUEST_UNDO))
			home_add_undo(field_value(field, REQUEST_UNDO));
		else if (!field_value(field, REQUEST_SIGNAL) && !files_serve(field, size))
			job_describe(format("%s", field));
		streams_beat();
	}
	strays_kill_all();
	exit(0);
}

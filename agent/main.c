// The agent runs, times and traces programs on the machine where they run. It is small, because a child's peak
// memory starts at its parent's, and static, so that it needs nothing there.
#include "agent/child.h"
#include "agent/cpus.h"
#include "agent/launch.h"
#include "agent/run.h"
#include "agent/strays.h"
#include "agent/trace/tracer.h"

#include <stdlib.h>

static void run_batch(const char *numbers)
{
	cpus_choose_home();
	for (char *end;; numbers = end) {
		unsigned long number = strtoul(numbers, &end, 10);
		if (end == numbers || !run_job(job_find(number)))
			break;
	}
	reply(REPLY_DONE, "");
	reply_flush();
}

static void serve(void)
{
	static char replies[65536];
	setvbuf(stdout, replies, _IOFBF, sizeof replies);
	child_set_up();
	reply(AGENT_NAME, AGENT_VERSION);
	reply_flush();

	char *field = NULL;
	size_t capacity = 0;
	while (getdelim(&field, &capacity, '\0', stdin) > 0) {
		if (field_value(field, REQUEST_RUN))
			run_batch(field_value(field, REQUEST_RUN));
		else if (field_value(field, REQUEST_JOB))
			job_add();
		else
			job_describe(format("%s", field));
	}
	free(field);
	strays_kill_all();
}

int main(int argc, char **argv)
{
	if (argc > 4 && equals(argv[1], AGENT_TRACE))
		tracer_run(argv[2], argv[3], argv + 4);
	if (argc > 4 && equals(argv[1], AGENT_LAUNCH))
		launch(argv[2], argv[3], argv + 4);
	if (argc > 1)
		die("%s is started by rehone, not by hand", base_name(argv[0]));
	serve();
	return 0;
}

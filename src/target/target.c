#include "target/target.h"

#include "base/fields.h"
#include "base/files.h"
#include "base/process.h"
#include "base/progress.h"
#include "base/shell.h"
#include "base/text.h"
#include "target/link.h"

#include <sys/stat.h>

// Of longer output, at least the last half of this is kept.
#define FORWARD_LIMIT (64 << 20)

struct Target {
	char *agent;
	AgentLink *link;
	GPtrArray *jobs;
	guint64 busy_ns;
	Strings *notices;
	Strings *still_cached;
};

bool target_check_name(const char *name, GError **error)
{
	return !name || g_str_equal(name, "local") ||
	       fail(error, REHONE_ERROR_INPUT, "--target %s: this version runs commands on the local machine only",
		    name);
}

Target *target_open(const char *name, GError **error)
{
	if (!target_check_name(name, error))
		return NULL;
	g_autoptr(Target) target = g_new0(Target, 1);
	target->jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_free);
	target->notices = strings_new();
	target->still_cached = strings_new();
	target->agent = process_find_companion(AGENT_NAME, error);
	target->link = target->agent ? agent_link_open(STRV(target->agent), error) : NULL;
	return target->link ? g_steal_pointer(&target) : NULL;
}

void target_close(Target *target)
{
	g_clear_pointer(&target->link, agent_link_close);
	g_ptr_array_unref(target->jobs);
	g_ptr_array_unref(target->notices);
	g_ptr_array_unref(target->still_cached);
	g_free(target->agent);
	g_free(target);
}

const char *target_agent(const Target *target)
{
	return target->agent;
}

double target_busy_seconds(const Target *target)
{
	return (double)target->busy_ns / 1e9;
}

const Strings *target_notices(const Target *target)
{
	return target->notices;
}

const Strings *target_files_still_cached(const Target *target)
{
	return target->still_cached;
}

guint target_add(Target *target, Job *job)
{
	g_autoptr(Strings) argv = fields_get_all(job->fields, JOB_ARGUMENT);
	progress_command(strings_strv(argv));
	g_autoptr(Strings) start = strings_from(STRV(REQUEST_JOB "="));
	agent_link_queue(target->link, start);
	agent_link_queue(target->link, job->fields);
	g_ptr_array_add(target->jobs, job);
	return target->jobs->len - 1;
}

// The file in which the job's last words are likeliest to be, or NULL if it wrote to none.
static const char *log_of(const Job *job)
{
	const char *errors = fields_get(job->fields, JOB_STDERR);
	const char *output = fields_get(job->fields, JOB_STDOUT);
	struct stat status;
	if (errors && stat(errors, &status) == 0 && status.st_size > 0)
		return errors;
	return output && g_file_test(output, G_FILE_TEST_IS_REGULAR) ? output : NULL;
}

static char *describe_end(const Job *job, const Run *run)
{
	const char *until = fields_get(job->fields, JOB_UNTIL);
	g_autofree char *time = text_duration((double)run->fields[RUN_WALL_NS] / 1e9);
	g_autofree char *end = run->fields[RUN_TIMED_OUT] ? g_strconcat("timed out after ", time, NULL)
							  : process_describe_end((int)run->fields[RUN_WAIT_STATUS]);
	return until ? g_strdup_printf("%s without printing a line that matches '%s'", end, until)
		     : g_steal_pointer(&end);
}

static bool fail_run(const Job *job, const Run *run, const char *piped, GError **error)
{
	g_autofree char *end = describe_end(job, run);
	g_autoptr(GString) message = g_string_new(NULL);
	g_string_printf(message, "%s %s\n  $ %s", job->what, end, job->command);
	const char *log = log_of(job);
	g_autofree char *tail = log ? text_quote_file_tail(log) : text_quote_tail(piped, strlen(piped));
	if (log || g_strcmp0(fields_get(job->fields, JOB_STDERR), HOST_STDERR) != 0)
		g_string_append(message, tail);
	if (log)
		g_string_append_printf(message, "\n  full log: %s", path_for_user(log));
	return fail(error, REHONE_ERROR_FAILED, "%s", message->str);
}

static Run parse_run(const char *numbers)
{
	Run run;
	for (size_t i = 0; i < RUN_FIELD_COUNT; i++)
		run.fields[i] = g_ascii_strtoull(numbers, (char **)&numbers, 10);
	return run;
}

static void request_runs(Target *target, const guint *jobs, size_t count)
{
	g_autoptr(GString) numbers = g_string_new(NULL);
	for (size_t i = 0; i < count; i++)
		g_string_append_printf(numbers, "%u ", jobs[i]);
	g_autoptr(Strings) request = strings_new();
	fields_add(request, REQUEST_RUN, numbers->str);
	agent_link_queue(target->link, request);
}

// The state of the answer to one request.
typedef struct {
	const guint *jobs; // The next to finish comes first.
	GArray *runs;
	GString *output;
	GString *tail;
	GError *failure;
} Answer;

static void take_run(Target *target, Answer *answer, const char *numbers)
{
	Run run = parse_run(numbers);
	const Job *job = target->jobs->pdata[run.fields[RUN_JOB]];
	g_array_append_val(answer->runs, run);
	target->busy_ns += run.fields[RUN_WALL_NS];
	answer->jobs++;
	if (!run.fields[RUN_SUCCEEDED])
		fail_run(job, &run, answer->tail->str, &answer->failure);
	else if (fields_get(job->fields, JOB_FORWARD))
		strings_add(job->outputs, answer->output->str);
	g_string_truncate(answer->output, 0);
}

static void take_reply(Target *target, Answer *answer, const char *field)
{
	const char *value;
	if ((value = field_value(field, REPLY_RAN))) {
		take_run(target, answer, value);
	} else if ((value = field_value(field, REPLY_OUTPUT))) {
		if (answer->output->len > FORWARD_LIMIT)
			g_string_erase(answer->output, 0, FORWARD_LIMIT / 2);
		g_string_append(answer->output, value);
	} else if ((value = field_value(field, REPLY_TAIL))) {
		g_string_assign(answer->tail, value);
	} else if ((value = field_value(field, REPLY_NOTICE))) {
		strings_add(target->notices, value);
	} else if ((value = field_value(field, REPLY_STAYED))) {
		strings_add(target->still_cached, value);
	} else if ((value = field_value(field, REPLY_ERROR))) {
		const Job *job = target->jobs->pdata[*answer->jobs];
		fail(&answer->failure, REHONE_ERROR_FAILED, "%s: %s\n  $ %s", job->what, value, job->command);
	}
}

static bool run_jobs(Target *target, const guint *jobs, size_t count, bool tick, GArray *runs, GError **error)
{
	request_runs(target, jobs, count);
	g_autoptr(GString) output = g_string_new(NULL);
	g_autoptr(GString) tail = g_string_new(NULL);
	Answer answer = { jobs, runs, output, tail, NULL };
	for (;;) {
		g_autofree char *field = agent_link_receive(target->link, tick, error);
		if (!field) {
			g_clear_error(&answer.failure);
			return false;
		}
		if (field_value(field, REPLY_DONE))
			return !answer.failure || fail_with(error, answer.failure);
		take_reply(target, &answer, field);
	}
}

bool target_run_batch(Target *target, const guint *jobs, size_t count, GArray *runs, GError **error)
{
	return run_jobs(target, jobs, count, false, runs, error);
}

bool target_run(Target *target, Job *job, Run *run, GError **error)
{
	// The progress line would be drawn into the job's own output.
	bool tick = g_strcmp0(fields_get(job->fields, JOB_STDERR), HOST_STDERR) != 0;
	guint number = target_add(target, job);
	g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
	bool succeeded = run_jobs(target, &number, 1, tick, runs, error);
	if (run)
		*run = runs->len ? g_array_index(runs, Run, 0) : (Run){ 0 };
	return succeeded;
}

char *target_capture(Target *target, const char *const *argv, GError **error)
{
	g_autofree char *command = shell_join(argv);
	Job *job = job_new(path_name(argv[0]), command, argv);
	job_set(job, JOB_FORWARD, "");
	return target_run(target, job, NULL, error) ? g_strchomp(g_strdup(job->outputs->pdata[0])) : NULL;
}

char *target_find_program(Target *target, const char *name)
{
	return target_capture(target, STRV("sh", "-c", "command -v -- \"$0\"", name), NULL);
}

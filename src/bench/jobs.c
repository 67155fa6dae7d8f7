#include "bench/jobs.h"

#include "base/shell.h"
#include "base/text.h"
#include "bench/cold.h"

// A set-up that depends on a parameter, such as a compile with -O{level}, would be undone by the next command's.
static bool shares_setup(const Contest *contest)
{
	const Contender *first = contest_entry(contest, 0)->contender;
	FOR_EACH(const Entry, entry, contest->entries)
		if (g_strcmp0(entry->contender->setup, first->setup) != 0)
			return false;
	return true;
}

// If one command needs a shell, all get one, so that its start-up counts equally against each.
static const char *shell_for(const Contest *contest)
{
	const char *shell = contest->options->shell;
	if (shell && !g_str_equal(shell, "default"))
		return shell;
	FOR_EACH(const Entry, entry, contest->entries)
		if (shell_is_needed(entry->contender->command))
			return "sh";
	return "none";
}

static Job *command_job(const char *what, const char *command, const char *shell, GError **error)
{
	bool direct = g_str_equal(shell, "none");
	g_auto(GStrv) words = NULL;
	if (!g_shell_parse_argv(direct ? command : shell, NULL, &words, NULL)) {
		fail(error, REHONE_ERROR_INPUT, "'%s' is empty, or has a quote that is not closed",
		     direct ? command : shell);
		return NULL;
	}
	g_autoptr(Strings) argv = strings_from((const char *const *)words);
	strings_add_all(argv, direct ? NULL : STRV("-c", command));
	return job_new(what, command, strings_strv(argv));
}

static void show_output(Job *job)
{
	job_set(job, JOB_STDOUT, HOST_STDOUT);
	job_set(job, JOB_STDERR, HOST_STDERR);
}

static Job *auxiliary_job(const Contest *contest, const char *what, const char *command, GError **error)
{
	const char *shell = contest->options->shell;
	Job *job = command_job(what, command, shell && !g_strv_contains(STRV("none", "default"), shell) ? shell : "sh",
			       error);
	if (job)
		job_set(job, JOB_KEEP_CHILDREN, "");
	if (job && contest->options->show_output)
		show_output(job);
	return job;
}

static bool run_once(const Contest *contest, const char *what, const char *command, GError **error)
{
	Job *job = command ? auxiliary_job(contest, what, command, error) : NULL;
	return !command || (job && target_run(contest->target, job, NULL, error));
}

static bool attach_auxiliaries(const Contest *contest, const Contender *contender, Job *job, GError **error)
{
	bool shared = shares_setup(contest);
	const struct {
		const char *key;
		const char *what;
		const char *command;
	} auxiliaries[] = {
		{ JOB_PREPARE, "--setup", shared ? NULL : contender->setup },
		{ JOB_PREPARE, "--prepare", contender->prepare },
		{ JOB_CONCLUDE, "--conclude", contender->conclude },
		{ JOB_CONCLUDE, "--cleanup", shared ? NULL : contender->cleanup },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(auxiliaries); i++) {
		if (!auxiliaries[i].command)
			continue;
		Job *auxiliary = auxiliary_job(contest, auxiliaries[i].what, auxiliaries[i].command, error);
		if (!auxiliary)
			return false;
		job_set_number(job, auxiliaries[i].key, target_add(contest->target, auxiliary));
	}
	return true;
}

static bool direct_output(const Contest *contest, Job *job, GError **error)
{
	const BenchOptions *options = contest->options;
	const char *output = options->show_output ? "inherit" : options->output ? options->output : "pipe";
	bool is_read = options->until || !contest->metric;
	if (g_str_equal(output, "inherit") && is_read)
		job_set(job, JOB_ECHO, "");
	else if (g_str_equal(output, "inherit"))
		show_output(job);
	else if (!g_str_equal(output, "pipe") && is_read)
		return fail(error, REHONE_ERROR_INPUT,
			    "--output %s: --until and a workload's own metric need to read the output", output);
	else if (!g_str_equal(output, "pipe"))
		job_set(job, JOB_STDOUT, g_str_equal(output, "null") ? "/dev/null" : output);
	if (!contest->metric)
		job_set(job, JOB_FORWARD, "");
	return true;
}

static void set_conditions(const BenchOptions *options, Job *job)
{
	g_autofree char *until = options->until ? text_posix_pattern(options->until) : NULL;
	const char *const texts[][2] = {
		{ JOB_STDIN, g_strcmp0(options->input, "null") == 0 ? NULL : options->input },
		{ JOB_ANY_STATUS, options->ignore_failure ? "" : NULL },
		{ JOB_UNTIL, until },
		{ JOB_CPUS, options->cpus },
		{ JOB_CPUSET, options->cpuset },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		if (texts[i][1])
			job_set(job, texts[i][0], texts[i][1]);
	job_set_number(job, JOB_TIMEOUT_NS, (guint64)(options->timeout_seconds * 1e9));
	if (!options->no_counters)
		metrics_request_counters(job);
}

static Job *timed_job(const Contest *contest, guint index, const char *shell, GError **error)
{
	const Contender *contender = contest_entry(contest, index)->contender;
	g_autofree char *what = g_strdup_printf("command %u", index + 1);
	g_autoptr(Job) job = command_job(what, contender->command, shell, error);
	if (!job || !direct_output(contest, job, error) || !attach_auxiliaries(contest, contender, job, error))
		return NULL;
	set_conditions(contest->options, job);
	return g_steal_pointer(&job);
}

static bool make_cold(const Contest *contest, guint index, const char *shell, Job *job, GError **error)
{
	Job *probe = timed_job(contest, index, shell, error);
	return probe && cold_prepare(contest->target, job, probe, (const char *const *)contest->options->evict, error);
}

bool jobs_start(Contest *contest, GError **error)
{
	if (!shares_setup(contest))
		strings_add(contest->notes,
			    "--setup differs between the commands, so it and --cleanup ran around every run.");
	else if (!run_once(contest, "--setup", contest_entry(contest, 0)->contender->setup, error))
		return false;

	const char *shell = shell_for(contest);
	if (!g_str_equal(shell, "none"))
		strings_addf(contest->notes, "The figures include the start of %s.", shell);
	guint count = contest->entries->len;
	g_autofree guint *numbers = g_new(guint, count);
	for (guint i = 0; i < count; i++) {
		g_autoptr(Job) job = timed_job(contest, i, shell, error);
		if (!job || (contest->options->cold && !make_cold(contest, i, shell, job, error)))
			return false;
		contest_entry(contest, i)->job = job;
		numbers[i] = target_add(contest->target, g_steal_pointer(&job));
	}
	contest->rounds = rounds_new(contest->target, numbers, count, count);
	return true;
}

bool jobs_finish(Contest *contest, GError **error)
{
	if (!shares_setup(contest))
		return true;
	g_autoptr(Strings) commands = strings_new();
	FOR_EACH(const Entry, entry, contest->entries)
		if (entry->contender->cleanup)
			strings_add_once(commands, entry->contender->cleanup);
	FOR_EACH_STRING(command, commands)
		if (!run_once(contest, "--cleanup", command, error))
			return false;
	return true;
}

#include "bench/jobs.h"

#include "base/shell.h"
#include "base/text.h"
#include "bench/cold.h"
#include "target/needs.h"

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
	Job *job = job_new(what, command, strings_strv(argv));
	job->is_users = true;
	return job;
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
	FOR_EACH(Target, target, contest->targets) {
		Job *job = command ? auxiliary_job(contest, what, command, error) : NULL;
		if (command && (!job || !target_run(target, job, NULL, error)))
			return false;
	}
	return true;
}

static bool attach_auxiliaries(const Contest *contest, Target *target, const Contender *contender, Job *job,
			       GError **error)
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
		job_set_number(job, auxiliaries[i].key, target_add(target, auxiliary));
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

static Job *timed_job(const Contest *contest, Target *target, guint index, const char *shell, GError **error)
{
	const BenchOptions *options = contest->options;
	const Contender *contender = contest_entry(contest, index)->contender;
	g_autofree char *what = g_strdup_printf("command %u", index + 1);
	g_autoptr(Job) job = options->app.package
				     ? app_job(target, &options->app, contender->command, APP_TIMED, what, error)
				     : command_job(what, contender->command, shell, error);
	if (!job || !direct_output(contest, job, error) || !attach_auxiliaries(contest, target, contender, job, error))
		return NULL;
	set_conditions(options, job);
	for (char **path = options->pushed; path && *path; path++)
		job_push(job, *path);
	return g_steal_pointer(&job);
}

static bool post(const Contest *contest, Target *target, guint index, const char *shell, Posting *posting,
		 GError **error)
{
	g_autoptr(Job) job = timed_job(contest, target, index, shell, error);
	Job *probe = job && contest->options->cold ? timed_job(contest, target, index, shell, error) : NULL;
	if (!job ||
	    (contest->options->cold &&
	     (!probe || !cold_prepare(target, job, probe, (const char *const *)contest->options->evict, error))))
		return false;
	contest_entry(contest, index)->job = job;
	*posting = (Posting){ target, target_add(target, g_steal_pointer(&job)) };
	return true;
}

// If they went later, they would replace what the set-up has made on the target.
static bool push_before_setup(const Contest *contest, GError **error)
{
	g_autoptr(Strings) paths = strings_from((const char *const *)contest->options->pushed);
	FOR_EACH(const Entry, entry, contest->entries)
		needs_add_named(entry->contender->command, NULL, paths);
	FOR_EACH(Target, target, contest->targets)
		if (!target_push(target, paths, error))
			return false;
	return true;
}

bool jobs_start(Contest *contest, GError **error)
{
	const char *setup = contest_entry(contest, 0)->contender->setup;
	if (!shares_setup(contest))
		strings_add(contest->notes,
			    "--setup differs between the commands, so it and --cleanup ran around every run.");
	else if (setup && (!push_before_setup(contest, error) || !run_once(contest, "--setup", setup, error)))
		return false;

	const char *shell = contest->options->app.package ? "none" : shell_for(contest);
	if (!g_str_equal(shell, "none"))
		strings_addf(contest->notes, "The figures include the start of %s.", shell);
	guint count = contest->entries->len;
	g_autofree Posting *postings = g_new(Posting, (size_t)count * contest->targets->len);
	for (guint i = 0; i < count * contest->targets->len; i++)
		if (!post(contest, contest->targets->pdata[i / count], i % count, shell, &postings[i], error))
			return false;
	contest->rounds = rounds_new(postings, contest->targets->len, count, count);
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

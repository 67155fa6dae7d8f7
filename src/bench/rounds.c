#include "bench/rounds.h"

#include "stats/summary.h"

struct Rounds {
	Target *target;
	guint *jobs;
	guint job_count;
	guint group_size;
	GArray *runs; // Round by round, each in the order of `jobs`.
	GArray *order; // Round by round, the index of each job as it ran.
	guint64 failed_job;
};

Rounds *rounds_new(Target *target, const guint *jobs, guint job_count, guint group_size)
{
	Rounds *rounds = g_new(Rounds, 1);
	*rounds = (Rounds){
		.target = target,
		.jobs = g_memdup2(jobs, job_count * sizeof *jobs),
		.job_count = job_count,
		.group_size = group_size,
		.runs = g_array_new(FALSE, FALSE, sizeof(Run)),
		.order = g_array_new(FALSE, FALSE, sizeof(guint)),
		.failed_job = G_MAXUINT64,
	};
	return rounds;
}

void rounds_free(Rounds *rounds)
{
	g_free(rounds->jobs);
	g_array_unref(rounds->runs);
	g_array_unref(rounds->order);
	g_free(rounds);
}

bool rounds_play(Rounds *rounds, guint count, GError **error)
{
	guint total = count * rounds->job_count;
	g_autofree guint *order = g_new0(guint, total);
	for (guint i = 0; i < total; i++) {
		guint other = i - (guint)g_random_int_range(0, (gint32)(i % rounds->group_size) + 1);
		order[i] = order[other];
		order[other] = i % rounds->job_count;
	}
	g_autofree guint *numbers = g_new(guint, total);
	for (guint i = 0; i < total; i++)
		numbers[i] = rounds->jobs[order[i]];

	g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
	bool played = target_run_batch(rounds->target, numbers, total, runs, error);
	if (runs->len > 0 && !g_array_index(runs, Run, runs->len - 1).fields[RUN_SUCCEEDED]) {
		rounds->failed_job = g_array_index(runs, Run, runs->len - 1).fields[RUN_JOB];
		g_array_set_size(runs, runs->len - 1);
	}
	guint first = rounds->runs->len;
	guint whole = runs->len - runs->len % rounds->job_count;
	g_array_set_size(rounds->runs, first + whole);
	g_array_append_vals(rounds->order, order, whole);
	for (guint i = 0; i < whole; i++)
		g_array_index(rounds->runs, Run, first + i - i % rounds->job_count + order[i]) =
			g_array_index(runs, Run, i);
	return played;
}

void rounds_discard(Rounds *rounds)
{
	g_array_set_size(rounds->runs, 0);
	g_array_set_size(rounds->order, 0);
}

guint rounds_count(const Rounds *rounds)
{
	return rounds->runs->len / rounds->job_count;
}

const Run *rounds_run(const Rounds *rounds, guint round, guint job)
{
	return &g_array_index(rounds->runs, Run, round * rounds->job_count + job);
}

double rounds_median(const Rounds *rounds, guint job, const Metric *metric)
{
	g_autofree double *values = g_new(double, rounds_count(rounds));
	for (guint round = 0; round < rounds_count(rounds); round++)
		values[round] = metric_value(metric, rounds_run(rounds, round, job));
	return stats_median(values, rounds_count(rounds));
}

guint rounds_job_at(const Rounds *rounds, guint round, guint position)
{
	return g_array_index(rounds->order, guint, round * rounds->job_count + position);
}

bool rounds_blame(const Rounds *rounds, guint job)
{
	return rounds->failed_job == rounds->jobs[job];
}

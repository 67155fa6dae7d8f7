#include "bench/rounds.h"

#include "stats/summary.h"

#include <math.h>

enum {
	// A batch lasts this many times as long as asking for it does.
	TRIPS_IN_A_BATCH = 10,
	MOST_RUNS_IN_A_TRIP = 4096,
};

struct Rounds {
	Posting *postings;
	guint copies;
	guint job_count;
	guint group_size;
	GPtrArray *targets;
	GArray *runs; // Round by round, each in the order of the jobs.
	GArray *order; // Round by round, the index of each job as it ran.
	Posting failed;
	double round_seconds; // That the last ones took; 0 before the first.
};

// One target's part of some rounds.
typedef struct {
	GArray *numbers;
	GArray *runs;
	bool started;
	guint taken;
} Batch;

Rounds *rounds_new(const Posting *postings, guint copies, guint job_count, guint group_size)
{
	Rounds *rounds = g_new(Rounds, 1);
	*rounds = (Rounds){
		.postings = g_memdup2(postings, (size_t)copies * job_count * sizeof *postings),
		.copies = copies,
		.job_count = job_count,
		.group_size = group_size,
		.targets = g_ptr_array_new(),
		.runs = g_array_new(FALSE, FALSE, sizeof(Run)),
		.order = g_array_new(FALSE, FALSE, sizeof(guint)),
	};
	for (guint i = 0; i < copies * job_count; i++)
		if (!g_ptr_array_find(rounds->targets, postings[i].target, NULL))
			g_ptr_array_add(rounds->targets, postings[i].target);
	return rounds;
}

void rounds_free(Rounds *rounds)
{
	g_free(rounds->postings);
	g_ptr_array_unref(rounds->targets);
	g_array_unref(rounds->runs);
	g_array_unref(rounds->order);
	g_free(rounds);
}

static const Posting *posting_of(const Rounds *rounds, guint round, guint job)
{
	return &rounds->postings[round % rounds->copies * rounds->job_count + job];
}

static Batch *batch_for(const Rounds *rounds, Batch *batches, const Posting *posting)
{
	guint index = 0;
	g_ptr_array_find(rounds->targets, posting->target, &index);
	return &batches[index];
}

// The targets work side by side. The error is the first.
static bool run_batches(Rounds *rounds, Batch *batches, guint count, GError **error)
{
	bool played = true;
	for (guint t = 0; played && t < count; t++)
		if (batches[t].numbers->len > 0)
			played = batches[t].started = target_start_batch(rounds->targets->pdata[t],
									 &g_array_index(batches[t].numbers, guint, 0),
									 batches[t].numbers->len, error);
	for (guint t = 0; t < count; t++) {
		GArray *runs = batches[t].runs;
		played &= !batches[t].started ||
			  target_finish_batch(rounds->targets->pdata[t], runs, played ? error : NULL);
		if (runs->len > 0 && !g_array_index(runs, Run, runs->len - 1).fields[RUN_SUCCEEDED]) {
			rounds->failed = (Posting){ rounds->targets->pdata[t],
						    (guint)g_array_index(runs, Run, runs->len - 1).fields[RUN_JOB] };
			g_array_set_size(runs, runs->len - 1);
		}
	}
	return played;
}

// Returns false if one of its runs is missing.
static bool keep_round(Rounds *rounds, Batch *batches, const guint *order)
{
	guint round = rounds_count(rounds);
	g_autofree Run *runs = g_new(Run, rounds->job_count);
	for (guint i = 0; i < rounds->job_count; i++) {
		Batch *batch = batch_for(rounds, batches, posting_of(rounds, round, order[i]));
		g_assert(batch->runs);
		if (batch->taken == batch->runs->len)
			return false;
		runs[order[i]] = g_array_index(batch->runs, Run, batch->taken++);
	}
	g_array_append_vals(rounds->runs, runs, rounds->job_count);
	g_array_append_vals(rounds->order, order, rounds->job_count);
	return true;
}

static double busy_seconds(const Rounds *rounds)
{
	double seconds = 0;
	FOR_EACH(const Target, target, rounds->targets)
		seconds += target_busy_seconds(target) / rounds->targets->len;
	return seconds;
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
	g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	guint batch_count = rounds->targets->len;
	g_assert(batch_count > 0);
	g_autofree Batch *batches = g_new0(Batch, batch_count);
	for (guint t = 0; t < batch_count; t++) {
		g_ptr_array_add(arrays, batches[t].numbers = g_array_new(FALSE, FALSE, sizeof(guint)));
		g_ptr_array_add(arrays, batches[t].runs = g_array_new(FALSE, FALSE, sizeof(Run)));
	}
	for (guint i = 0; i < total; i++) {
		const Posting *posting = posting_of(rounds, rounds_count(rounds) + i / rounds->job_count, order[i]);
		g_array_append_val(batch_for(rounds, batches, posting)->numbers, posting->job);
	}
	double before = busy_seconds(rounds);
	bool played = run_batches(rounds, batches, batch_count, error);
	rounds->round_seconds = (busy_seconds(rounds) - before) / count;
	for (guint i = 0; i < total && keep_round(rounds, batches, order + i); i += rounds->job_count)
		continue;
	return played;
}

guint rounds_worth_a_trip(const Rounds *rounds)
{
	double latency = 0;
	FOR_EACH(const Target, target, rounds->targets)
		latency = fmax(latency, target_latency_seconds(target));
	double fitting = rounds->round_seconds > 0 ? (double)TRIPS_IN_A_BATCH * latency / rounds->round_seconds : 0;
	return MAX(rounds->copies, (guint)fmin(fitting, (double)MOST_RUNS_IN_A_TRIP / rounds->job_count));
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

guint rounds_job_at(const Rounds *rounds, guint round, guint position)
{
	return g_array_index(rounds->order, guint, round * rounds->job_count + position);
}

bool rounds_blame(const Rounds *rounds, guint job)
{
	return rounds->failed.target == rounds->postings[job].target && rounds->failed.job == rounds->postings[job].job;
}

// Rounds in which every job runs once, in a freshly shuffled order, so that drift favours none of them.
#pragma once

#include "bench/metrics.h"

typedef struct Rounds Rounds;

// A job that a target has been given.
typedef struct {
	Target *target;
	guint job;
} Posting;

// @postings has @copies of @job_count jobs, and the rounds take the copies in turn. Each run of @group_size jobs, which
// must be of one target, is shuffled on its own. That keeps the jobs that are compared close together in time.
Rounds *rounds_new(const Posting *postings, guint copies, guint job_count, guint group_size);
void rounds_free(Rounds *rounds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rounds, rounds_free)

// Plays more rounds. On failure, those that were finished are kept.
bool rounds_play(Rounds *rounds, guint count, GError **error);
// The fewest that keep every target busy, and make the delay of its link small beside them.
guint rounds_worth_a_trip(const Rounds *rounds);
// Forgets the rounds so far, as after a warm-up.
void rounds_discard(Rounds *rounds);

guint rounds_count(const Rounds *rounds);
// @job is an index into the jobs given at the start.
const Run *rounds_run(const Rounds *rounds, guint round, guint job);

// Which job ran at @position of a round.
guint rounds_job_at(const Rounds *rounds, guint round, guint position);
// Whether the last failure was a run of this job that ended badly.
bool rounds_blame(const Rounds *rounds, guint job);

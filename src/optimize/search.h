// Tries the stages on the training workloads. It only chooses; the proof comes afterwards.
#pragma once

#include "optimize/stage.h"
#include "optimize/trial.h"

typedef struct {
	const Stage *stage;
	bool tried; // In this run. Otherwise its step, if it has one, is the stored one.
	Step *step;
	char *effect; // What the step did, or NULL.
	char *problem; // Why it went no further, or NULL.
	const Variant *rival; // What it was measured against,
	Comparison *screening; // and how it did; or NULL.
	double carried; // Its ratio on workloads that the profile left out, or 0.
} StageResult;

typedef struct {
	GPtrArray *results; // StageResult, for each stage that was asked for or is stored.
	GPtrArray *leaders; // Each Variant that was the best so far, the latest last.
	GError *failure; // Of the first stage that broke.
} Search;

Search *search_new(void);
void search_free(Search *search);

bool search_run(Search *search, Loop *loop, GError **error);

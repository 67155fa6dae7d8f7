// Runs the training workloads on an instrumented build, and keeps what each writes.
#pragma once

#include "optimize/loop.h"

typedef struct {
	const char *label;
	const Manifest *recipe; // Its build writes profiles to training_raw_directory().
	const Variant *base; // A build of the same objects, or NULL.
	const char *app_directory; // Where an app writes its profile; NULL if there is no app.
	bool of_bolt;
	bool is_first; // Its profiles are the ones that are saved, and the test workloads are compared with them.
} TrainingPlan;

char *training_raw_directory(const Loop *loop);
// An Input for each workload, with the weight that gives it its share. With no targets, they are the pregenerated ones.
GArray *training_run(Loop *loop, const TrainingPlan *plan, GError **error);

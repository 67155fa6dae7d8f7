// What the parts of one `rehone suite` share.
#pragma once

#include "art/runtime.h"
#include "art/suite.h"

typedef struct {
	const SuiteOptions *options;
	const char *cpus;
	char *directory; // Ours, for this suite.
	JavaSources *sources;
	GPtrArray *chosen; // JavaFile
	Strings *names; // The id of each of those.
	Strings *sides;
	GPtrArray *targets;
	GPtrArray *runtimes; // Target by target, one for each side.
	guint calibrated;
} Suite;

const Runtime *suite_runtime(const Suite *suite, const Target *target, guint side);
// The class and the arguments that run @file on @target. It is calibrated first, unless that is cached.
Strings *suite_arguments(Suite *suite, const JavaFile *file, Target *target, bool verify, GError **error);
// The same for a run that needs no calibration.
Strings *suite_training_arguments(const Suite *suite, const JavaFile *file);
// For @file on a side, under the options' conditions.
Job *suite_job(const Suite *suite, const JavaFile *file, const Target *target, guint side, const Strings *arguments);
// Whether @file is run through its main.
bool suite_uses_main(const Suite *suite, const JavaFile *file);

// Records and annotates each benchmark.
bool suite_profile(Suite *suite, Report *report, GError **error);

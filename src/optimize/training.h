// Runs the training workloads on an instrumented build, and merges what they write.
#pragma once

#include "optimize/loop.h"

// @variant writes its profiles to the directory @raw. The merged profile becomes the files of @step.
// An app writes to @app_directory. With no @variant, the profiles are the pregenerated ones.
bool training_run(Loop *loop, const Variant *variant, const char *raw, const char *app_directory, Step *step,
		  GError **error);
// Writes the clang profile of @from to @to, without the functions that never ran.
bool training_drop_unrun(const Loop *loop, const Step *from, Step *to, GError **error);

// Whether a recipe took effect, judged by what the compilers reported and by the finished binaries.
#pragma once

#include "builder/build.h"
#include "order/placement.h"

// Below this share of a profile or an order, a build is not the optimised one.
#define EFFECT_FLOOR 0.5

#define LLVM_PROFILE_NAME "pgo.profdata"
#define GCC_PROFILE_FOLDER "gcda"

typedef struct {
	double share; // Of the profile's counts, those that the compiler gave to a function.
	guint functions; // That ran in training.
	guint lost_functions;
} ProfileUse;

// @step holds the profile.
bool effect_profile_use(const Build *build, const Step *step, ProfileUse *use, GError **error);
// The placement of the orders in @recipe, summed over the binaries.
bool effect_placement(const Build *build, const Manifest *recipe, Placement *placement, GError **error);
bool effect_has_lto(const Build *build);
// Whether any binary holds a profiling runtime.
bool effect_is_instrumented(const Build *build);

// One line each. They fail with REHONE_ERROR_CHECK, and that line, below EFFECT_FLOOR.
char *effect_judge_profile_use(const ProfileUse *use, GError **error);
char *effect_judge_placement(const Placement *placement, GError **error);

// Whether a recipe took effect, judged by what the compilers reported and by the finished binaries.
#pragma once

#include "builder/build.h"
#include "order/placement.h"

// Below this share of a profile or an order, a build is not the optimised one.
#define EFFECT_FLOOR 0.5

#define LLVM_PROFILE_NAME "pgo.profdata"
#define GCC_PROFILE_FOLDER "gcda"

// GCC's profiles have no names, so those of the functions that got counts are stored beside them.
#define GCC_NAMES "pgo.functions"

typedef struct {
	char *name;
	double share;
} Loss;

typedef struct {
	double counts; // The sum of the profile's.
	double share; // Of those, what the compiler gave to a function.
	guint functions; // That ran in training.
	guint lost_functions;
	GArray *losses; // Loss, the greatest first.
} ProfileUse;

void profile_use_clear(ProfileUse *use);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProfileUse, profile_use_clear)

// @step holds the profile.
bool effect_profile_use(const Build *build, const Step *step, ProfileUse *use, GError **error);
// Adds GCC_NAMES to the files of @step, if it is GCC's and lacks them.
bool effect_keep_names(const Build *build, Step *step, GError **error);
// The placement of the orders in @recipe, summed over the binaries. @astray, if not NULL, gets the names not in place.
bool effect_placement(const Build *build, const Manifest *recipe, Placement *placement, Strings *astray,
		      GError **error);
bool effect_has_lto(const Build *build);
// Whether any binary holds a profiling runtime.
bool effect_is_instrumented(const Build *build);

// One line each.
char *effect_describe_profile_use(const ProfileUse *use);
char *effect_describe_placement(const Placement *placement);
// Returns such a @line, or below EFFECT_FLOOR frees it and fails with REHONE_ERROR_CHECK.
char *effect_judge(double share, char *line, GError **error);

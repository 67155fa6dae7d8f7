// A stage adds one step to a recipe. To add a stage, write one of these and list it in stages.c.
#pragma once

#include "optimize/loop.h"

typedef struct {
	const char *name;
	// Makes the step to put on top of @base. If a step does not build, this is called again with the next @attempt,
	// until it returns NULL without an error. REHONE_ERROR_CHECK says why the stage does not apply.
	Step *(*prepare)(Loop *loop, const Variant *base, unsigned attempt, GError **error);
	// Says what the step has done to @variant. Fails with REHONE_ERROR_CHECK if it has not taken effect.
	char *(*check)(const Variant *variant, const Step *step, GError **error);
	// Optional. A form of @step that leaves untrained code at full speed, or NULL without an error if it is one.
	Step *(*spare_untrained)(Loop *loop, const Step *step, GError **error);
	// Its failure means that the workloads are wrong, and so ends the run.
	bool essential;
	// It is built from what the workloads did, and so can be from pregenerated profiles.
	bool uses_profiles;
} Stage;

extern const Stage stage_pgo;
extern const Stage stage_lto;
extern const Stage stage_order;

// In the order in which they are tried, ending with NULL.
extern const Stage *const stages[];

// NULL if there is none.
const Stage *stage_find(const char *name);
bool stages_check_names(const Strings *names, GError **error);
// A copy of @recipe with @step in its stage's place.
Manifest *stages_extend(const Manifest *recipe, Step *step);

// Gives each function a section of its own, and unless the goal is speed each variable: no linker can move them
// otherwise. It costs nothing, so every step has it, and an order can then be applied by linking alone.
void step_add_sections(Step *step, const Loop *loop);

// A stage adds one step to a recipe. To add a stage, write one of these and list it in stages.c.
#pragma once

#include "optimize/loop.h"

// Each is words that are separated by spaces. With both NULL, the stage is not for that compiler.
typedef struct {
	const char *compile;
	const char *link;
} StageFlags;

typedef struct Stage Stage;
struct Stage {
	const char *name;
	// Makes the step to put on top of @base. If a step does not build, this is called again with the next @attempt,
	// until it returns NULL without an error. REHONE_ERROR_CHECK says why the stage does not apply.
	Step *(*prepare)(const Stage *stage, Loop *loop, const Variant *base, unsigned attempt, GError **error);
	// Says what the step has done to @variant. Fails with REHONE_ERROR_CHECK if it has not taken effect.
	char *(*check)(const Variant *variant, const Step *step, GError **error);
	// A choice is a few flags. All choices are screened together, on top of the stages before them.
	bool is_choice;
	StageFlags flags[COMPILER_FAMILY_COUNT];
	guint builds; // About so many are needed. With 0 it is tried while any of the budget is left.
	const char *replaces; // A stage whose step goes when this one comes, or NULL.
	bool essential; // Its failure means that the workloads are wrong, and so ends the run.
	bool uses_profiles; // It is built from what the workloads did, and so can be from pregenerated profiles.
	bool needs_pgo;
	bool precedes_counters; // It changes the code that PGO counts, and so needs a training of its own.
	bool trains_again; // It counts the code of the stages before it, and so goes when one of those changes.
	bool for_size_too; // It is tried for the goals startup and memory as well.
};

extern const Stage stage_pgo;
extern const Stage stage_lto;
extern const Stage stage_partial;
extern const Stage stage_warm;
extern const Stage stage_inline;
extern const Stage stage_level;
extern const Stage stage_align;
extern const Stage stage_split;
extern const Stage stage_no_plt;
extern const Stage stage_lto_mode;
extern const Stage stage_prune;
extern const Stage stage_cs_pgo;
extern const Stage stage_order;
extern const Stage stage_bolt;

// In the order in which they are tried, ending with NULL. The choices that are likeliest to gain come first.
extern const Stage *const stages[];

// NULL if there is none.
const Stage *stage_find(const char *name);
bool stages_check_names(const Strings *names, GError **error);
// A copy of @recipe with @step in its stage's place.
Manifest *stages_extend(const Manifest *recipe, Step *step);

// Adds the stage's `flags` for the loop's compiler.
void step_add_flags(Step *step, const Stage *stage, const Loop *loop);
// Assembly files and links have no use for most flags, and clang's warning about that breaks -Werror.
void step_add_compile_flags(Step *step, const Loop *loop, const char *const *flags);
// Gives each function a section of its own, and unless the goal is speed each variable: no linker can move them
// otherwise. It costs nothing, so every step has it, and an order can then be applied by linking alone.
void step_add_sections(Step *step, const Loop *loop);
// The flags that chose the linker of @variant's first binary, and then @flags: whether they link a small program.
bool stage_can_link(const Loop *loop, const Variant *variant, const char *const *flags, const char *directory);

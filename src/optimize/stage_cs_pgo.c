// Context-sensitive PGO: count again after inlining, so that each inlined copy has counts of its own.
#include "builder/effect.h"
#include "optimize/stage_pgo.h"
#include "optimize/training.h"
#include "pgo/input.h"
#include "pgo/sources.h"

#define CS_PROFILE_NAME "cs-pgo.profdata"

static GArray *train(Loop *loop, const Variant *base, GError **error)
{
	g_autofree char *raw = training_raw_directory(loop);
	g_autofree char *generate = g_strconcat("-fcs-profile-generate=", raw, NULL);
	g_autoptr(Step) step = step_new(stage_cs_pgo.name, NULL);
	step_add_compile_flags(step, loop, STRV(generate, "-fprofile-update=atomic"));
	strings_add_all(step->link_flags, STRV(generate, "-fprofile-use=$PROFILES/" LLVM_PROFILE_NAME));
	g_autoptr(Manifest) recipe = stages_extend(base->recipe, step);
	return training_run(loop, &(TrainingPlan){ .label = "instrumented after inlining", .recipe = recipe }, error);
}

static Step *prepare(const Stage *stage, Loop *loop, const Variant *base, unsigned attempt, GError **error)
{
	if (loop->compiler->family != COMPILER_CLANG)
		fail(error, REHONE_ERROR_CHECK, "only clang has it");
	g_autoptr(GArray) inputs =
		loop->compiler->family == COMPILER_CLANG && attempt == 0 ? train(loop, base, error) : NULL;
	g_autofree char *folder = inputs ? loop_scratch(loop, stage->name, error) : NULL;
	if (!folder)
		return NULL;
	g_autofree char *first =
		g_build_filename(manifest_step(base->recipe, stage_pgo.name)->folder, LLVM_PROFILE_NAME, NULL);
	inputs_add(inputs, first, 1);
	g_autoptr(Step) step = step_new(stage->name, folder);
	step->made_under = manifest_profile_hash(base->recipe);
	// It holds the first profile too, and the later flag wins.
	step_add_compile_flags(step, loop, STRV("-fprofile-use=$PROFILES/" CS_PROFILE_NAME));
	strings_add(step->link_flags, "-fprofile-use=$PROFILES/" CS_PROFILE_NAME);
	return pgo_write_llvm_profile(loop, inputs, pgo_is_sparing(loop, base->recipe), step, CS_PROFILE_NAME, error)
		       ? g_steal_pointer(&step)
		       : NULL;
}

static char *check(const Variant *variant G_GNUC_UNUSED, const Step *step, GError **error)
{
	g_autofree char *path = g_build_filename(step->folder, CS_PROFILE_NAME, NULL);
	g_autoptr(Profile) profile = input_load_profile(path, error);
	if (!profile)
		return NULL;
	guint count = 0;
	FOR_EACH(const Record, record, profile->records)
		count += (record->structure_hash & HASH_CONTEXT_SENSITIVE) && record_total(record) > 0;
	if (count == 0)
		fail(error, REHONE_ERROR_CHECK, "the second training counted nothing");
	return count ? g_strdup_printf("%u functions counted after inlining", count) : NULL;
}

const Stage stage_cs_pgo = {
	.name = "cs-pgo",
	.prepare = prepare,
	.check = check,
	.builds = 2,
	.needs_pgo = true,
	.trains_again = true,
};

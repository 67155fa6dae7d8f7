// Profile-guided optimisation: instrument, train, merge, and build with the profile.
#include "optimize/stage_pgo.h"

#include "base/tree.h"
#include "builder/effect.h"
#include "optimize/training.h"
#include "optimize/variants.h"
#include "pgo/gcov.h"
#include "pgo/indexed.h"
#include "pgo/merge.h"
#include "pgo/version.h"
#include "toolchain/linker.h"

// A static function is known by its file's name alone, which is the same in every checkout.
#define CLANG_PORTABLE_NAMES "-mllvm", "-static-func-full-module-prefix=false"
// Otherwise the names and the shapes of functions depend on how the crate happens to be divided.
#define RUST_ONE_UNIT "-Ccodegen-units=1"

static Step *instrumentation(const Loop *loop, const char *raw, const char *app_directory)
{
	Step *step = step_new(stage_pgo.name, NULL);
	if (loop->compiler->family == COMPILER_RUST) {
		strings_addf(step->compile_flags, "-Cprofile-generate=%s", raw);
		strings_add_all(step->compile_flags,
				STRV(RUST_ONE_UNIT, "-Cllvm-args=-instrprof-atomic-counter-update-all"));
		return step;
	}
	// An app never exits, so its counters are mapped onto the file: %c. That mode cannot write values.
	g_autofree char *generate = g_strconcat("-fprofile-generate=", app_directory ? app_directory : raw,
						app_directory ? "%c" : NULL, NULL);
	if (app_directory)
		step_add_compile_flags(step, loop, STRV("-mllvm", "-runtime-counter-relocation"));
	step_add_compile_flags(step, loop,
			       loop->compiler->family == COMPILER_GCC
				       ? STRV(generate, "-fprofile-update=prefer-atomic")
				       : STRV(generate, "-fprofile-update=atomic", CLANG_PORTABLE_NAMES));
	// Instrumented code draws warnings that the project's own does not.
	strings_add(step->compile_flags, "-w");
	strings_add(step->link_flags, generate);
	return step;
}

// Sources change after training. What that costs is counted from the compiler's evidence, and must not fail the
// build, so the warnings are off.
static void add_use_flags(const Loop *loop, Step *step)
{
	const char *const *const flags[] = {
		[COMPILER_GCC] = STRV("-fprofile-use=$PROFILES/" GCC_PROFILE_FOLDER, "-fprofile-prefix-path=$ROOT",
				      "-fprofile-correction", "-Wno-missing-profile", "-Wno-coverage-mismatch"),
		[COMPILER_CLANG] =
			STRV("-fprofile-use=$PROFILES/" LLVM_PROFILE_NAME, CLANG_PORTABLE_NAMES, "-Wno-backend-plugin"),
		[COMPILER_RUST] = STRV("-Cprofile-use=$PROFILES/" LLVM_PROFILE_NAME, RUST_ONE_UNIT),
	};
	step_add_compile_flags(step, loop, flags[loop->compiler->family]);
	if (loop->compiler->family == COMPILER_GCC)
		strings_add(step->link_flags, "-fprofile-use");
	step_add_sections(step, loop);
	// With no test workload, nothing would show the harm to code that training did not reach.
	if (loop->project->test->len == 0)
		step_add_flags(step, &stage_partial, loop);
}

bool pgo_is_sparing(const Loop *loop, const Manifest *recipe)
{
	return loop->project->test->len == 0 || manifest_step(recipe, stage_partial.name);
}

static bool check_runtime(const Loop *loop, GError **error)
{
	if (loop->compiler->family != COMPILER_CLANG)
		return true;
	g_autofree char *directory = loop_scratch(loop, "probe", error);
	g_autoptr(Strings) flags = strings_from(STRV("-fprofile-generate"));
	if (directory && linker_try(loop->compiler, flags, directory, error))
		return true;
	g_prefix_error(error, "%s cannot link an instrumented program. On Debian, install libclang-rt-%u-dev.\n",
		       loop->compiler->version, loop->compiler->major);
	return false;
}

// Leaves @directory NULL if no training workload is an app. The path is built into the library, so there can be one.
static bool find_app_directory(const Loop *loop, char **directory, GError **error)
{
	FOR_EACH(const Workload, workload, loop->project->train) {
		if (workload->apk && loop->compiler->family != COMPILER_CLANG)
			return fail(error, REHONE_ERROR_CHECK,
				    "an app never exits, and only clang's profiles survive that");
		g_autofree char *own =
			workload->apk ? app_cache_directory(loop_target(loop, workload), &workload->app, error) : NULL;
		if (workload->apk && !own)
			return false;
		if (own && *directory && !g_str_equal(own, *directory))
			return fail(error, REHONE_ERROR_INPUT,
				    "the training workloads are of more than one app. Train on one");
		if (!*directory)
			*directory = g_steal_pointer(&own);
	}
	return true;
}

static GArray *train(Loop *loop, const Manifest *recipe, GError **error)
{
	g_autofree char *app_directory = NULL;
	if (loop->targets && (!check_runtime(loop, error) || !find_app_directory(loop, &app_directory, error)))
		return NULL;
	g_autofree char *raw = training_raw_directory(loop);
	g_autoptr(Manifest) instrumented = variant_recipe(loop, loop->baseline);
	g_ptr_array_add(instrumented->steps, instrumentation(loop, raw, app_directory));
	FOR_EACH(Step, step, recipe->steps)
		if (stage_find(step->stage)->precedes_counters)
			g_ptr_array_add(instrumented->steps, step_ref(step));
	bool is_first = instrumented->steps->len == 1;
	return training_run(loop,
			    &(TrainingPlan){ .label = is_first ? "instrumented" : "instrumented again",
					     .recipe = instrumented,
					     .app_directory = app_directory,
					     .is_first = is_first },
			    error);
}

bool pgo_write_llvm_profile(const Loop *loop, const GArray *inputs, bool sparing, Step *step, const char *name,
			    GError **error)
{
	g_autoptr(Merge) merge = merge_inputs(inputs, &(MergeOptions){ 0 }, error);
	if (merge && sparing)
		profile_drop_unrun(merge->profile);
	unsigned version;
	g_autofree char *path = g_build_filename(step->folder, name, NULL);
	strings_add(step->files, name);
	return merge && version_for_compiler(strings_strv(loop->compiler->command), &version, error) &&
	       indexed_save(merge->profile, version, path, error);
}

static bool write_gcc_profile(const Loop *loop, const GArray *inputs, Step *step, GError **error)
{
	g_autofree char *sum = g_build_filename(step->folder, GCC_PROFILE_FOLDER, NULL);
	if (inputs->len == 1 ? !tree_copy(g_array_index(inputs, Input, 0).path, sum, error)
			     : !file_exists(sum) && !gcov_merge(loop->compiler, inputs, sum, error))
		return false;
	g_autoptr(Strings) names = tree_files(sum);
	FOR_EACH_STRING(name, names)
		strings_addf(step->files, GCC_PROFILE_FOLDER "/%s", name);
	return true;
}

static Step *step_for(Loop *loop, const Manifest *recipe, bool leaves_out, GError **error)
{
	g_autoptr(GArray) inputs = train(loop, recipe, error);
	if (!inputs)
		return NULL;
	for (guint i = inputs->len; leaves_out && i-- > 0;)
		if (pgo_leaves_out(i))
			g_array_remove_index(inputs, i);
	bool gcc = loop->compiler->family == COMPILER_GCC;
	bool sparing = !gcc && pgo_is_sparing(loop, recipe);
	// It lies with the raw profiles, and lasts as long.
	g_autofree char *folder = g_strconcat(g_array_index(inputs, Input, 0).path, leaves_out ? "-half" : "-all",
					      sparing ? "-sparing" : NULL, NULL);
	g_autoptr(Step) step = step_new(stage_pgo.name, folder);
	add_use_flags(loop, step);
	bool written = gcc ? write_gcc_profile(loop, inputs, step, error)
			   : pgo_write_llvm_profile(loop, inputs, sparing, step, LLVM_PROFILE_NAME, error);
	return written ? g_steal_pointer(&step) : NULL;
}

Manifest *pgo_renew(Loop *loop, const Manifest *recipe, bool leaves_out, GError **error)
{
	g_autoptr(Step) step = step_for(loop, recipe, leaves_out, error);
	return step ? stages_extend(recipe, step) : NULL;
}

static Step *prepare(const Stage *stage G_GNUC_UNUSED, Loop *loop, const Variant *base, unsigned attempt,
		     GError **error)
{
	g_autoptr(Manifest) recipe = variant_recipe(loop, base);
	return attempt == 0 ? step_for(loop, recipe, false, error) : NULL;
}

static char *check(const Variant *variant, const Step *step, GError **error)
{
	g_auto(ProfileUse) use = { 0 };
	return effect_profile_use(variant->build, step, &use, error)
		       ? effect_judge(use.share, effect_describe_profile_use(&use), error)
		       : NULL;
}

const Stage stage_pgo = {
	.name = "pgo",
	.prepare = prepare,
	.check = check,
	.essential = true,
	.uses_profiles = true,
	.for_size_too = true,
};

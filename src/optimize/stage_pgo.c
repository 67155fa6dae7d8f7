// Profile-guided optimisation: instrument, train, merge, and build with the profile.
#include "builder/effect.h"
#include "optimize/stage.h"
#include "optimize/training.h"
#include "optimize/variants.h"
#include "toolchain/linker.h"

#define GCC_SPARING_FLAG "-fprofile-partial-training"
#define CLANG_SPARING_OPTION "-pgso=false"

static bool is_gcc(const Loop *loop)
{
	return loop->compiler->family == COMPILER_GCC;
}

// Assembly files and links have no use for most flags, and clang's warning about that breaks -Werror.
static void add_clang_flags(Strings *flags, const char *const *wanted)
{
	strings_add(flags, "--start-no-unused-arguments");
	strings_add_all(flags, wanted);
	strings_add(flags, "--end-no-unused-arguments");
}

// A static function is known by its file's name alone, which is the same in every checkout.
#define CLANG_PORTABLE_NAMES "-mllvm", "-static-func-full-module-prefix=false"

static Step *instrumentation(const Loop *loop, const char *raw, const char *app_directory)
{
	Step *step = step_new(stage_pgo.name, NULL);
	// An app never exits, so its counters are mapped onto the file: %c. That mode cannot write values.
	g_autofree char *generate = g_strconcat("-fprofile-generate=", app_directory ? app_directory : raw,
						app_directory ? "%c" : NULL, NULL);
	if (app_directory)
		add_clang_flags(step->compile_flags, STRV("-mllvm", "-runtime-counter-relocation"));
	if (is_gcc(loop))
		strings_add_all(step->compile_flags, STRV(generate, "-fprofile-update=prefer-atomic"));
	else
		add_clang_flags(step->compile_flags, STRV(generate, "-fprofile-update=atomic", CLANG_PORTABLE_NAMES));
	// Instrumented code draws warnings that the project's own does not.
	strings_add(step->compile_flags, "-w");
	strings_add(step->link_flags, generate);
	return step;
}

// Sources change after training. What that costs is counted from the compiler's evidence, and must not fail the
// build, so the warnings are off.
static void add_use_flags(const Loop *loop, Step *step)
{
	if (is_gcc(loop)) {
		strings_add_all(step->compile_flags,
				STRV("-fprofile-use=$PROFILES/" GCC_PROFILE_FOLDER, "-fprofile-prefix-path=$ROOT",
				     "-fprofile-correction", "-Wno-missing-profile", "-Wno-coverage-mismatch"));
		strings_add(step->link_flags, "-fprofile-use");
	} else {
		add_clang_flags(step->compile_flags, STRV("-fprofile-use=$PROFILES/" LLVM_PROFILE_NAME,
							  CLANG_PORTABLE_NAMES, "-Wno-backend-plugin"));
	}
	step_add_sections(step, loop);
}

static Step *spare_untrained(Loop *loop, const Step *step, GError **error)
{
	if (strings_contain(step->compile_flags, is_gcc(loop) ? GCC_SPARING_FLAG : CLANG_SPARING_OPTION))
		return NULL;
	g_autofree char *folder = is_gcc(loop) ? g_strdup(step->folder) : loop_scratch(loop, "pgo-partial", error);
	if (!folder)
		return NULL;
	g_autoptr(Step) sparing = step_new(stage_pgo.name, folder);
	add_use_flags(loop, sparing);
	if (is_gcc(loop)) {
		strings_add(sparing->compile_flags, GCC_SPARING_FLAG);
		strings_add_all(sparing->files, strings_strv(step->files));
		return g_steal_pointer(&sparing);
	}
	// Clang optimises for size whatever the profile calls cold, here and again in an LTO link.
	add_clang_flags(sparing->compile_flags, STRV("-mllvm", CLANG_SPARING_OPTION));
	strings_add(sparing->link_flags, LTO_OPTION CLANG_SPARING_OPTION);
	if (effect_has_lto(loop->baseline->build))
		strings_add(sparing->link_flags, "-flto");
	return training_drop_unrun(loop, step, sparing, error) ? g_steal_pointer(&sparing) : NULL;
}

static bool check_runtime(const Loop *loop, const char *directory, GError **error)
{
	g_autoptr(Strings) flags = strings_from(STRV("-fprofile-generate"));
	if (is_gcc(loop) || linker_try(loop->compiler, flags, directory, error))
		return true;
	g_prefix_error(error, "%s cannot link an instrumented program. On Debian, install libclang-rt-%u-dev.\n",
		       loop->compiler->version, loop->compiler->major);
	return false;
}

// Leaves @directory NULL if no training workload is an app. The path is built into the library, so there can be one.
static bool find_app_directory(const Loop *loop, char **directory, GError **error)
{
	FOR_EACH(const Workload, workload, loop->project->train) {
		if (workload->apk && is_gcc(loop))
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

static bool train(Loop *loop, Step *step, GError **error)
{
	g_autofree char *raw = g_build_filename(step->folder, "raw", NULL);
	if (!loop->targets)
		return training_run(loop, NULL, raw, NULL, step, error);
	g_autofree char *app_directory = NULL;
	if (!check_runtime(loop, step->folder, error) || !find_app_directory(loop, &app_directory, error))
		return false;
	g_autoptr(Step) instrument = instrumentation(loop, raw, app_directory);
	g_autoptr(Manifest) recipe = variant_recipe(loop, loop->baseline);
	g_ptr_array_add(recipe->steps, step_ref(instrument));
	const Variant *instrumented = variant_build(loop, "instrumented", recipe, NULL, error);
	if (instrumented)
		timeline_step(loop->timeline, "training");
	return instrumented && training_run(loop, instrumented, raw, app_directory, step, error);
}

static Step *prepare(Loop *loop, const Variant *base G_GNUC_UNUSED, unsigned attempt, GError **error)
{
	g_autofree char *folder = attempt == 0 ? loop_scratch(loop, stage_pgo.name, error) : NULL;
	g_autoptr(Step) step = folder ? step_new(stage_pgo.name, folder) : NULL;
	if (!step || !train(loop, step, error))
		return NULL;
	add_use_flags(loop, step);
	// With no test workload, nothing would show the harm to code that training did not reach.
	return loop->project->test->len > 0 ? g_steal_pointer(&step) : spare_untrained(loop, step, error);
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
	.spare_untrained = spare_untrained,
	.essential = true,
	.uses_profiles = true,
};

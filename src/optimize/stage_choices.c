// Cheap build choices. None changes what the program means, or the processors that it runs on.
#include "builder/effect.h"
#include "optimize/stage.h"

#define LLVM(option) { "-mllvm " option, LTO_OPTION option }
#define RUST_LLVM(option) { "-Cllvm-args=" option, NULL }
// With LTO, the code is generated at the link.
#define BOTH(flags) { flags, flags }

static Step *prepare(const Stage *stage, Loop *loop, const Variant *base G_GNUC_UNUSED, unsigned attempt,
		     GError **error)
{
	const StageFlags *flags = &stage->flags[loop->compiler->family];
	if (attempt > 0)
		return NULL;
	if (!flags->compile && !flags->link) {
		fail(error, REHONE_ERROR_CHECK, "%s has no such choice, or makes it by itself",
		     loop->compiler->version);
		return NULL;
	}
	Step *step = step_new(stage->name, NULL);
	step_add_flags(step, stage, loop);
	return step;
}

static char *check(const Variant *variant G_GNUC_UNUSED, const Step *step, GError **error G_GNUC_UNUSED)
{
	g_autoptr(Strings) notable = strings_new();
	FOR_EACH_STRING(flag, step->compile_flags->len > 0 && !g_str_equal(step->stage, stage_prune.name)
				      ? step->compile_flags
				      : step->link_flags)
		if (!g_str_has_suffix(flag, "-unused-arguments") && !g_str_equal(flag, "-mllvm"))
			strings_add(notable, flag);
	return notable->len > 2 ? g_strdup_printf("%s and %u more", (const char *)notable->pdata[0], notable->len - 1)
				: strings_join(notable, " ");
}

static Step *step_with(const Stage *stage, const Loop *loop, const char *flag)
{
	Step *step = step_new(stage->name, NULL);
	strings_add(step->compile_flags, flag);
	if (loop->compiler->family != COMPILER_RUST)
		strings_add(step->link_flags, flag);
	return step;
}

static Step *prepare_partial(const Stage *stage, Loop *loop, const Variant *base, unsigned attempt, GError **error)
{
	if (loop->project->test->len > 0)
		return prepare(stage, loop, base, attempt, error);
	fail(error, REHONE_ERROR_CHECK, "part of pgo, since there is no test workload");
	return NULL;
}

// The shim puts this level in place of the other, and leaves files with any third level alone.
static Step *prepare_level(const Stage *stage, Loop *loop, const Variant *base, unsigned attempt, GError **error)
{
	const Build *build = loop->baseline->build;
	if (attempt > 0 || loop->compiler->family == COMPILER_RUST)
		return prepare(stage, loop, base, attempt, error);
	if (build_mostly(build, RECORD_OPTIMISED, "-O2") || build_mostly(build, RECORD_OPTIMISED, "-O3"))
		return step_with(stage, loop, build_mostly(build, RECORD_OPTIMISED, "-O2") ? "-O3" : "-O2");
	fail(error, REHONE_ERROR_CHECK, "the build uses neither -O2 nor -O3");
	return NULL;
}

static Step *prepare_lto_mode(const Stage *stage, Loop *loop, const Variant *base, unsigned attempt, GError **error)
{
	const Step *lto = base->recipe ? manifest_step(base->recipe, stage_lto.name) : NULL;
	if (!lto)
		fail(error, REHONE_ERROR_CHECK, "it needs the lto stage");
	if (!lto || attempt > 0)
		return NULL;
	return step_with(stage, loop,
			 loop->compiler->family == COMPILER_GCC		  ? "-flto-partition=one"
			 : loop->compiler->family == COMPILER_RUST	  ? "-Clto=thin"
			 : strings_contain(lto->link_flags, "-flto=thin") ? "-flto=full"
									  : "-flto=thin");
}

// Folding is safe for functions whose address is never taken. lld would also drop sections that are reached through
// __start_NAME alone.
static Step *prepare_prune(const Stage *stage, Loop *loop, const Variant *base, unsigned attempt, GError **error)
{
	static const char *const extras[] = { "-Wl,--icf=safe", "-Wl,-z,nostart-stop-gc" };
	g_autofree char *directory = loop_scratch(loop, stage->name, error);
	Step *step = directory ? prepare(stage, loop, base, attempt, error) : NULL;
	for (size_t i = 0; step && i < G_N_ELEMENTS(extras); i++)
		if (stage_can_link(loop, base, STRV(extras[i]), directory))
			strings_add(step->link_flags, extras[i]);
	return step;
}

#define CHOICE(stage_name, preparation)                                                                                \
	.name = (stage_name), .prepare = (preparation), .check = check, .is_choice = true, .builds = 1

// PGO optimises for size what training did not reach.
const Stage stage_partial = {
	CHOICE("partial", prepare_partial),
	.needs_pgo = true,
	.flags = { { "-fprofile-partial-training", NULL }, LLVM("-pgso=false"), RUST_LLVM("-pgso=false") },
};

// It does the same to what ran seldom, which other inputs may run often.
const Stage stage_warm = {
	CHOICE("warm", prepare),
	.needs_pgo = true,
	.flags = { BOTH("--param=hot-bb-count-ws-permille=1000 --param=hot-bb-count-fraction=100000000"),
		   LLVM("-profile-summary-cutoff-hot=999990"), RUST_LLVM("-profile-summary-cutoff-hot=999990") },
};

const Stage stage_inline = {
	CHOICE("inline", prepare),
	.flags = { BOTH("--param=max-inline-insns-auto=80 --param=max-inline-insns-single=300 "
			"--param=inline-min-speedup=5 --param=inline-unit-growth=100 "
			"--param=large-function-growth=300"),
		   LLVM("-inline-threshold=700"), RUST_LLVM("-inline-threshold=700") },
};

const Stage stage_level = {
	.name = "level",
	.prepare = prepare_level,
	.check = check,
	.is_choice = true,
	.builds = 2,
	.precedes_counters = true,
};

const Stage stage_align = {
	CHOICE("align", prepare),
	.flags = { BOTH("-falign-functions=64 -falign-loops=32"),
		   { "-falign-functions=64 -falign-loops=32", NULL },
		   RUST_LLVM("-align-all-functions=6") },
};

// GCC splits functions by itself.
const Stage stage_split = {
	CHOICE("split", prepare),
	.needs_pgo = true,
	.for_size_too = true,
	.flags = { [COMPILER_CLANG] = BOTH("-fsplit-machine-functions"), RUST_LLVM("-enable-split-machine-functions") },
};

const Stage stage_no_plt = {
	CHOICE("no-plt", prepare),
	.flags = { BOTH("-fno-plt"), { "-fno-plt", NULL } },
};

const Stage stage_lto_mode = {
	CHOICE("lto-mode", prepare_lto_mode),
};

const Stage stage_prune = {
	CHOICE("prune", prepare_prune),
	.for_size_too = true,
	.flags = { { "-ffunction-sections -fdata-sections", "-fdata-sections -Wl,--gc-sections" },
		   { "-ffunction-sections -fdata-sections", "-Wl,--gc-sections" } },
};

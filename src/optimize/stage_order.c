// Start-up order: trace the binary as it would ship, and link it with what it used first.
#include "base/progress.h"
#include "builder/effect.h"
#include "builder/link.h"
#include "optimize/saved.h"
#include "optimize/stage.h"
#include "optimize/variants.h"
#include "optimize/workloads.h"
#include "order/order_file.h"
#include "order/record.h"
#include "order/stored.h"
#include "toolchain/linker.h"

static bool check_linkers(const Build *build, GError **error)
{
	g_autoptr(GHashTable) names = string_set_new();
	for (guint i = 0; i < build->binary_count; i++) {
		const Artifact *artifact = build_binary(build, i);
		g_autoptr(Strings) driver = link_driver(artifact->link, true);
		Linker linker;
		if (!linker_identify(strings_strv(driver), &linker, error))
			return false;
		if (linker == LINKER_OTHER)
			return fail(error, REHONE_ERROR_CHECK,
				    "the linker of %s cannot order functions; GNU ld, gold and lld can",
				    artifact->name);
		if (!g_hash_table_add(names, g_strdup(artifact->name)))
			return fail(error, REHONE_ERROR_CHECK,
				    "two binaries are linked as %s, and would share one order", artifact->name);
	}
	return true;
}

// The baseline is built as the user builds it, which may be stripped. Every other variant keeps its symbols.
static const Variant *with_symbols(Loop *loop, const Variant *base, GError **error)
{
	bool stripped = false;
	for (guint i = 0; i < base->build->binary_count; i++)
		stripped |= !build_binary(base->build, i)->symbols;
	if (!stripped)
		return base;
	g_autoptr(Manifest) recipe = variant_recipe(loop, base);
	const Variant *variant = variant_build(loop, "symbols", recipe, NULL, error);
	for (guint i = 0; variant && i < variant->build->binary_count; i++) {
		if (!build_binary(variant->build, i)->symbols) {
			fail(error, REHONE_ERROR_CHECK, "%s is linked without symbols",
			     build_binary(variant->build, i)->name);
			return NULL;
		}
	}
	return variant;
}

static bool for_startup(const Loop *loop)
{
	return loop->project->goal != GOAL_SPEED;
}

// @traces has an array for each of @programs, which gets a Trace for each training workload.
static bool trace(const Loop *loop, const Variant *variant, const GPtrArray *programs, const char *directory,
		  GPtrArray *traces, GError **error)
{
	g_autoptr(Tracing) tracing = tracing_new(directory);
	FOR_EACH(const Program, program, programs)
		tracing_add_binary(tracing, program->binary, program->symbols, NULL, for_startup(loop));
	FOR_EACH(const Workload, workload, loop->project->train) {
		progress_detail("%s", workload->name);
		Job *job = workload_logged_job(loop, variant, workload, error);
		if (!job || !tracing_run(tracing, loop_target(loop, workload), job, NULL, error))
			return false;
		for (guint i = 0; i < programs->len; i++) {
			Trace *recorded = record_trace(tracing, i, programs->pdata[i]);
			recorded->weight = workload->weight;
			g_ptr_array_add(traces->pdata[i], recorded);
		}
	}
	return true;
}

static bool write_orders(const Loop *loop, const Variant *variant, Step *step, GError **error)
{
	const Build *build = variant->build;
	g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func((GDestroyNotify)program_free);
	for (guint i = 0; i < build->binary_count; i++) {
		Program *program =
			program_open(build_binary(build, i)->path, build_binary(build, i)->symbols, NULL, error);
		if (!program)
			return false;
		g_ptr_array_add(programs, program);
	}
	g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	while (traces->len < programs->len)
		g_ptr_array_add(traces, traces_new());
	Machine machine = machine_for_file(build_binary(build, 0)->path);
	if (loop->targets && (!trace(loop, variant, programs, step->folder, traces, error) ||
			      !machine_of_target(loop->targets->pdata[0], &machine, error)))
		return false;
	for (guint i = 0; i < build->binary_count; i++) {
		const char *name = build_binary(build, i)->name;
		if (loop->targets ? !saved_add_traces(loop, name, traces->pdata[i], error)
				  : !saved_get_traces(loop, name, programs->pdata[i], traces->pdata[i], error))
			return false;
		strings_addf(step->files, "%s" ORDER_SUFFIX, name);
		g_autofree char *path = g_build_filename(step->folder, step->files->pdata[i], NULL);
		if (!stored_order_save(programs->pdata[i], traces->pdata[i], &machine, for_startup(loop), path, error))
			return false;
	}
	return true;
}

static bool runs_everywhere(const Loop *loop, const char *directory)
{
	g_autofree char *probe = g_build_filename(directory, LINKER_PROBE, NULL);
	FOR_EACH(Target, target, loop->targets)
		if (!target_run(target, job_new_words(STRV(probe)), NULL, NULL))
			return false;
	return saved_add_mark(loop, SAVED_PACKED_RELOCATIONS, NULL);
}

// The loader reads every relocation at each start, and packing makes the table some thirty times smaller. It needs
// glibc 2.36 or Android 11, so it is used only if a program linked that way runs on the targets.
static void pack_relocations(const Loop *loop, const Variant *variant, Step *step)
{
	static const char flag[] = "-Wl,-z,pack-relative-relocs";
	if (stage_can_link(loop, variant, STRV(flag), step->folder) &&
	    (loop->targets ? runs_everywhere(loop, step->folder) : saved_has_mark(loop, SAVED_PACKED_RELOCATIONS)))
		strings_add(step->link_flags, flag);
}

// The second attempt does without packing, which some linkers get wrong.
static Step *prepare(const Stage *stage G_GNUC_UNUSED, Loop *loop, const Variant *base, unsigned attempt,
		     GError **error)
{
	if (attempt > for_startup(loop) || !check_linkers(base->build, error))
		return NULL;
	const Variant *traced = with_symbols(loop, base, error);
	g_autofree char *folder = traced ? loop_scratch(loop, stage_order.name, error) : NULL;
	if (!folder)
		return NULL;
	timeline_step(loop->timeline, "tracing %s", base->label);
	g_autoptr(Step) step = step_new(stage_order.name, folder);
	g_autoptr(Manifest) recipe = variant_recipe(loop, base);
	step->made_under = manifest_profile_hash(recipe);
	step_add_sections(step, loop);
	if (for_startup(loop) && attempt == 0)
		pack_relocations(loop, traced, step);
	return write_orders(loop, traced, step, error) ? g_steal_pointer(&step) : NULL;
}

static char *check(const Variant *variant, const Step *step G_GNUC_UNUSED, GError **error)
{
	Placement placement;
	return effect_placement(variant->build, variant->recipe, &placement, NULL, error)
		       ? effect_judge(placement_share(&placement), effect_describe_placement(&placement), error)
		       : NULL;
}

const Stage stage_order = {
	.name = "order",
	.prepare = prepare,
	.check = check,
	.uses_profiles = true,
	.for_size_too = true,
};

// Start-up order: trace the binary as it would ship, and link it with what it used first.
#include "base/progress.h"
#include "builder/effect.h"
#include "builder/link.h"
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

// Adds to @traces an array for each of @programs, with a Trace for each training workload.
static bool trace(const Loop *loop, const Variant *variant, const GPtrArray *programs, const char *directory,
		  GPtrArray *traces, GError **error)
{
	g_autoptr(Tracing) tracing = tracing_new(directory);
	FOR_EACH(const Program, program, programs) {
		tracing_add_binary(tracing, program->binary, program->symbols, NULL, for_startup(loop));
		g_ptr_array_add(traces, traces_new());
	}
	FOR_EACH(const Workload, workload, loop->project->train) {
		progress_detail("%s", workload->name);
		if (!tracing_run(tracing, loop->target, workload_logged_job(loop, variant, workload), NULL, error))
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
	if (!trace(loop, variant, programs, step->folder, traces, error))
		return false;
	for (guint i = 0; i < build->binary_count; i++) {
		strings_addf(step->files, "%s" ORDER_SUFFIX, build_binary(build, i)->name);
		g_autofree char *path = g_build_filename(step->folder, step->files->pdata[i], NULL);
		if (!stored_order_save(programs->pdata[i], traces->pdata[i], for_startup(loop), path, error))
			return false;
	}
	return true;
}

// The loader reads every relocation at each start, and packing makes the table some thirty times smaller. It needs
// glibc 2.36 or later, so it is used only if a program linked that way runs here.
static void pack_relocations(const Loop *loop, const Variant *variant, Step *step)
{
	static const char flag[] = "-Wl,-z,pack-relative-relocs";
	g_autoptr(Strings) flags = fields_get_all(build_binary(variant->build, 0)->link, RECORD_LINKER_FLAG);
	strings_add(flags, flag);
	if (linker_try(loop->compiler, flags, true, step->folder, NULL))
		strings_add(step->link_flags, flag);
}

// The second attempt does without packing, which some linkers get wrong.
static Step *prepare(Loop *loop, const Variant *base, unsigned attempt, GError **error)
{
	if (attempt > for_startup(loop) || !check_linkers(base->build, error))
		return NULL;
	const Variant *traced = with_symbols(loop, base, error);
	g_autofree char *folder = traced ? loop_scratch(loop, stage_order.name, error) : NULL;
	if (!folder)
		return NULL;
	timeline_step(loop->timeline, "tracing %s", base->label);
	g_autoptr(Step) step = step_new(stage_order.name, folder);
	step_add_sections(step, loop);
	if (for_startup(loop) && attempt == 0)
		pack_relocations(loop, traced, step);
	return write_orders(loop, traced, step, error) ? g_steal_pointer(&step) : NULL;
}

static char *check(const Variant *variant, const Step *step G_GNUC_UNUSED, GError **error)
{
	Placement placement;
	return effect_placement(variant->build, variant->recipe, &placement, error)
		       ? effect_judge_placement(&placement, error)
		       : NULL;
}

const Stage stage_order = {
	.name = "order",
	.prepare = prepare,
	.check = check,
};

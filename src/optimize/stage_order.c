// Start-up order: trace the binary as it would ship, and link its functions in the order of their first call.
#include "base/progress.h"
#include "builder/effect.h"
#include "builder/link.h"
#include "optimize/stage.h"
#include "optimize/variants.h"
#include "optimize/workloads.h"
#include "order/order.h"
#include "target/tracing.h"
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

static int heavier_first(const void *a, const void *b)
{
	double x = (*(const Workload *const *)a)->weight;
	double y = (*(const Workload *const *)b)->weight;
	return (x < y) - (x > y);
}

static Tracing *trace(const Loop *loop, const Variant *variant, const char *directory, GError **error)
{
	g_autoptr(Tracing) tracing = tracing_new(directory);
	for (guint i = 0; i < variant->build->binary_count; i++) {
		const Artifact *artifact = build_binary(variant->build, i);
		if (!tracing_add_binary(tracing, artifact->path, artifact->symbols, NULL, error))
			return NULL;
	}
	g_autoptr(GPtrArray) workloads = g_ptr_array_new();
	g_ptr_array_extend(workloads, loop->project->train, NULL, NULL);
	g_ptr_array_sort(workloads, heavier_first);
	FOR_EACH(const Workload, workload, workloads) {
		progress_detail("%s", workload->name);
		if (!tracing_run(tracing, loop->target, workload_logged_job(loop, variant, workload), NULL, error))
			return NULL;
	}
	return g_steal_pointer(&tracing);
}

static bool save_orders(const Build *build, const Tracing *tracing, Step *step, GError **error)
{
	for (guint i = 0; i < build->binary_count; i++) {
		g_autoptr(Strings) names = tracing_first_calls(tracing, i);
		g_autofree char *file = g_strconcat(build_binary(build, i)->name, ORDER_SUFFIX, NULL);
		g_autofree char *path = g_build_filename(step->folder, file, NULL);
		if (names->len == 0)
			return fail(error, REHONE_ERROR_FAILED, "the trace has no call to any function of %s",
				    build_binary(build, i)->name);
		if (!order_save(names, path, error))
			return false;
		strings_add(step->files, file);
	}
	return true;
}

static Step *prepare(Loop *loop, const Variant *base, unsigned attempt, GError **error)
{
	if (attempt > 0 || !check_linkers(base->build, error))
		return NULL;
	const Variant *traced = with_symbols(loop, base, error);
	g_autofree char *folder = traced ? loop_scratch(loop, stage_order.name, error) : NULL;
	if (!folder)
		return NULL;
	timeline_step(loop->timeline, "tracing %s", base->label);
	g_autoptr(Tracing) tracing = trace(loop, traced, folder, error);
	g_autoptr(Step) step = step_new(stage_order.name, folder);
	step_add_function_sections(step, loop->compiler);
	return tracing && save_orders(traced->build, tracing, step, error) ? g_steal_pointer(&step) : NULL;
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

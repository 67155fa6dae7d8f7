#include "optimize/variants.h"

#include "base/interrupt.h"
#include "builder/effect.h"
#include "optimize/behaviour.h"
#include "optimize/stage.h"

void variant_free(Variant *variant)
{
	g_free(variant->label);
	g_clear_pointer(&variant->recipe, manifest_free);
	session_free(variant->session);
	g_clear_pointer(&variant->build, build_free);
	g_free(variant);
}

Manifest *variant_recipe(const Loop *loop, const Variant *variant)
{
	if (variant->recipe)
		return manifest_copy(variant->recipe);
	Manifest *recipe = manifest_new(loop->compiler->toolchain);
	for (guint i = 0; i < variant->build->binary_count; i++)
		strings_add_once(recipe->links, build_binary(variant->build, i)->name);
	return recipe;
}

static bool has_same_objects(const Variant *base, const Manifest *recipe)
{
	if (!base || !base->recipe || !recipe)
		return false;
	g_autoptr(Strings) before = manifest_flags(base->recipe, false, "", "");
	g_autoptr(Strings) after = manifest_flags(recipe, false, "", "");
	FOR_EACH(Step, step, base->recipe->steps)
		if (step->files->len > 0 && !g_ptr_array_find(recipe->steps, step, NULL))
			return false;
	return g_strv_equal(strings_strv(before), strings_strv(after));
}

Variant *variant_build(Loop *loop, const char *label, const Manifest *recipe, const Variant *base, GError **error)
{
	Variant *variant = g_new0(Variant, 1);
	g_autofree char *number = g_strdup_printf("%02u", loop->variants->len);
	g_ptr_array_add(loop->variants, variant);
	variant->label = label ? g_strdup(label) : manifest_label(recipe);
	variant->recipe = recipe ? manifest_copy(recipe) : NULL;
	variant->session = session_new(loop->project, loop->workspace, number, false);

	if (has_same_objects(base, recipe)) {
		timeline_step(loop->timeline, "linking %s", variant->label);
		g_autoptr(Session) session = session_new(loop->project, loop->workspace, number, false);
		variant->build = builder_relink(&loop->builder, session, recipe, base->session, base->build, NULL);
		variant->relinked_from = variant->build ? base : NULL;
	}
	if (!variant->build && interrupt_check(error)) {
		timeline_step(loop->timeline, "building %s", variant->label);
		variant->build = builder_build(&loop->builder, variant->session, recipe, error);
	}
	variant->keep = !variant->build;
	return variant->build ? variant : NULL;
}

static char *check_effect(const Loop *loop, const Variant *variant, const char *stage, GError **error)
{
	if (!g_str_equal(variant->build->toolchain, loop->compiler->toolchain)) {
		fail(error, REHONE_ERROR_CHECK, "it was built by %s, and the baseline by %s", variant->build->toolchain,
		     loop->compiler->toolchain);
		return NULL;
	}
	if (effect_is_instrumented(variant->build) && !effect_is_instrumented(loop->baseline->build)) {
		fail(error, REHONE_ERROR_CHECK,
		     "it still holds instrumentation: the build takes files from outside its own directory, such as a "
		     "cache");
		return NULL;
	}
	g_autofree char *wanted = g_strdup("");
	FOR_EACH(const Step, step, variant->recipe->steps) {
		g_autofree char *effect = stage_find(step->stage)->check(variant, step, error);
		if (!effect)
			return NULL;
		if (g_strcmp0(step->stage, stage) == 0) {
			g_free(wanted);
			wanted = g_steal_pointer(&effect);
		}
	}
	return g_steal_pointer(&wanted);
}

char *variant_check(Loop *loop, Variant *variant, const char *stage, GError **error)
{
	timeline_step(loop->timeline, "checking %s", variant->label);
	g_autofree char *effect = check_effect(loop, variant, stage, error);
	if (effect && behaviour_check(loop, variant, error))
		return g_steal_pointer(&effect);
	variant->keep = true;
	return NULL;
}

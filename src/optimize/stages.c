#include "optimize/stage.h"

#include "builder/effect.h"
#include "toolchain/linker.h"

const Stage *const stages[] = { &stage_pgo,   &stage_lto,    &stage_inline, &stage_partial, &stage_level,
				&stage_align, &stage_no_plt, &stage_split,  &stage_warm,    &stage_lto_mode,
				&stage_prune, &stage_cs_pgo, &stage_order,  &stage_bolt,    NULL };

const Stage *stage_find(const char *name)
{
	const Stage *const *stage = stages;
	while (*stage && !g_str_equal((*stage)->name, name))
		stage++;
	return *stage;
}

bool stages_check_names(const Strings *names, GError **error)
{
	g_autoptr(Strings) known = strings_new();
	for (const Stage *const *stage = stages; *stage; stage++)
		strings_add(known, (*stage)->name);
	g_autofree char *list = strings_join(known, ", ");
	FOR_EACH_STRING(name, names)
		if (!stage_find(name))
			return fail(error, REHONE_ERROR_INPUT, "stages: there is no stage '%s'. Choose from %s", name,
				    list);
	return true;
}

Manifest *stages_extend(const Manifest *recipe, Step *step)
{
	Manifest *extended = manifest_copy(recipe);
	g_ptr_array_set_size(extended->steps, 0);
	for (const Stage *const *stage = stages; *stage; stage++) {
		Step *chosen = g_str_equal((*stage)->name, step->stage) ? step : manifest_step(recipe, (*stage)->name);
		if (chosen && g_strcmp0(stage_find(step->stage)->replaces, chosen->stage) != 0)
			g_ptr_array_add(extended->steps, step_ref(chosen));
	}
	return extended;
}

void step_add_compile_flags(Step *step, const Loop *loop, const char *const *flags)
{
	bool clang = loop->compiler->family == COMPILER_CLANG;
	strings_add_all(step->compile_flags, clang ? STRV("--start-no-unused-arguments") : NULL);
	strings_add_all(step->compile_flags, flags);
	strings_add_all(step->compile_flags, clang ? STRV("--end-no-unused-arguments") : NULL);
}

void step_add_flags(Step *step, const Stage *stage, const Loop *loop)
{
	const StageFlags *flags = &stage->flags[loop->compiler->family];
	g_auto(GStrv) compile = g_strsplit(flags->compile ? flags->compile : "", " ", -1);
	g_auto(GStrv) link = g_strsplit(flags->link ? flags->link : "", " ", -1);
	step_add_compile_flags(step, loop, (const char *const *)compile);
	strings_add_all(step->link_flags, (const char *const *)link);
	if (strings_have_prefix(step->link_flags, LTO_OPTION) && effect_has_lto(loop->baseline->build))
		strings_add(step->link_flags, "-flto");
}

bool stage_can_link(const Loop *loop, const Variant *variant, const char *const *flags, const char *directory)
{
	g_autoptr(Strings) all = fields_get_all(build_binary(variant->build, 0)->link, RECORD_LINKER_FLAG);
	strings_add_all(all, flags);
	return linker_try(loop->compiler, all, directory, NULL);
}

void step_add_sections(Step *step, const Loop *loop)
{
	if (loop->compiler->family == COMPILER_RUST)
		return;
	const char *const *flags =
		STRV("-ffunction-sections", loop->project->goal == GOAL_SPEED ? NULL : "-fdata-sections");
	strings_add_all(step->compile_flags, flags);
	// With LTO, GCC generates the code at the link and takes these from there.
	if (loop->compiler->family == COMPILER_GCC)
		strings_add_all(step->link_flags, flags);
}

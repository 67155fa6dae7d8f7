#include "optimize/stage.h"

const Stage *const stages[] = { &stage_pgo, &stage_lto, &stage_order, NULL };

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
	g_autofree char *list = strings_summary(known);
	FOR_EACH_STRING(name, names)
		if (!stage_find(name))
			return fail(error, REHONE_ERROR_INPUT, "stages: this version has no stage '%s'. Choose from %s",
				    name, list);
	return true;
}

Manifest *stages_extend(const Manifest *recipe, Step *step)
{
	Manifest *extended = manifest_copy(recipe);
	g_ptr_array_set_size(extended->steps, 0);
	for (const Stage *const *stage = stages; *stage; stage++) {
		Step *chosen = g_str_equal((*stage)->name, step->stage) ? step : manifest_step(recipe, (*stage)->name);
		if (chosen)
			g_ptr_array_add(extended->steps, step_ref(chosen));
	}
	return extended;
}

void step_add_sections(Step *step, const Loop *loop)
{
	const char *const *flags =
		STRV("-ffunction-sections", loop->project->goal == GOAL_SPEED ? NULL : "-fdata-sections");
	strings_add_all(step->compile_flags, flags);
	// With LTO, GCC generates the code at the link and takes these from there.
	if (loop->compiler->family == COMPILER_GCC)
		strings_add_all(step->link_flags, flags);
}

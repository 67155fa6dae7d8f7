#include "order/stored.h"

#include "base/files.h"
#include "order/order_file.h"

// A stored order must give the same binary wherever it is linked, so it is derived for this machine, whichever it is.
static const Machine typical_machine = { 4096, 64 << 10, 512 << 10, false };

bool stored_order_save(const Program *program, const GPtrArray *traces, const Machine *machine, bool for_startup,
		       const char *path, GError **error)
{
	g_autoptr(Survey) survey = survey_new(program);
	g_autoptr(GPtrArray) visits = visits_new(survey, traces, CLONES_NEVER);
	g_autoptr(CostModel) model = cost_model_new(program, machine, true);
	g_autoptr(Layout) layout = layout_new(survey, for_startup ? layout_least_cost(survey, visits, model)
								  : layout_first_touch(program, visits));
	if (layout->code.traced == 0)
		return fail(error, REHONE_ERROR_FAILED, "the trace has no call to any function of %s",
			    path_for_user(program->binary->path));
	if (for_startup)
		layout_add_traced_data(layout, program, visits);
	g_autofree char *text = emit_list(survey, layout, for_startup, false);
	return file_write_text(path, text, error);
}

Strings *stored_order_apply(const char *path, Linker linker, const char *first_prefix, const char *prefix,
			    GError **error)
{
	g_autofree char *symbols = g_strconcat(first_prefix, LINK_SYMBOLS_SUFFIX, NULL);
	g_autofree char *map = g_strconcat(first_prefix, LINK_MAP_SUFFIX, NULL);
	g_autoptr(OrderFile) order = order_file_load(path, error);
	g_autoptr(Program) program = order ? program_open(symbols, symbols, map, error) : NULL;
	if (!program)
		return NULL;
	g_autoptr(Survey) survey = survey_new(program);
	g_autoptr(GPtrArray) visits = g_ptr_array_new_with_free_func((GDestroyNotify)visit_free);
	g_ptr_array_add(visits, visit_new(survey, order->trace, CLONES_IF_CHANGED));
	g_autoptr(Layout) layout = layout_new(survey, layout_first_touch(program, visits));
	if (order->derive) {
		layout_add_traced_data(layout, program, visits);
		layout_add_likely(layout, survey, &typical_machine);
	}
	g_autoptr(SectionFinder) sections = section_finder_new(program, NULL, NULL);
	g_autofree char *output = g_strconcat(prefix, ".ordering", NULL);
	return emit_for_linker(&(Emission){ survey, layout, sections, linker, .list_the_rest = true }, output, error);
}

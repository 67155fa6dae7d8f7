#include "order/generate.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/shell.h"
#include "base/text.h"
#include "order/cost_report.h"
#include "order/emit.h"
#include "order/import.h"
#include "order/order_file.h"
#include "order/phased.h"

#include <math.h>

static GPtrArray *load_visits(const GenerateOptions *options, const Survey *survey, Report *report, GError **error)
{
	g_autoptr(GPtrArray) traces = traces_new();
	for (const char *const *input = options->inputs; *input; input++)
		if (!import_traces(*input, survey->program, traces, error))
			return NULL;
	bool exact = options->strategy == STRATEGY_FIRST_TOUCH;
	g_autoptr(GPtrArray) visits = visits_new(survey, traces, exact ? CLONES_NEVER : CLONES_IF_CHANGED);
	guint missing = 0;
	guint names = 0;
	for (guint i = 0; i < visits->len; i++) {
		const Visit *visit = visits->pdata[i];
		if (!visit_check(visit, traces->pdata[i], survey->program, error))
			return NULL;
		missing += visit->missing->len;
		names += visit->names;
	}
	json_object_update_new(report->json, json_pack("{s:i, s:i}", "traces", traces->len, "missing", missing));
	if (missing > 0)
		progress_warn("%u of the traces' %u entries match nothing in %s", missing, names, options->binary);
	return g_steal_pointer(&visits);
}

static Units *order_by_phase(const Program *program, const GPtrArray *visits, bool for_memory, Report *report)
{
	PhaseSizes sizes;
	Units *order = phased_order(program, visits, for_memory, &sizes);
	Table *table = report_table(report, STRV("phase", ">KiB", ">instability", ">limit"));
	json_t *phases = json_object();
	for (size_t class = 0; class < CLASS_COUNT; class ++) {
		double instability = sizes.instability[class];
		table_cell(table, "%s", phase_class_names[class]);
		table_cell(table, "%.1f", (double)sizes.bytes[class] / 1024);
		table_take(table, isfinite(instability) ? g_strdup_printf("%.2f", instability)
							: g_strdup(isnan(instability) ? "-" : "nothing shared"));
		table_cell(table, "%.2f", phase_class_limits[class]);
		json_object_set_new(phases, phase_class_names[class],
				    json_pack("{s:f, s:o}", "kib", (double)sizes.bytes[class] / 1024, "instability",
					      json_finite(instability)));
		if (instability > phase_class_limits[class])
			progress_warn("the runs disagree about the %s code. Trace more of them, or a steadier workload",
				      phase_class_names[class]);
	}
	json_object_set_new(report->json, "phases", phases);
	return order;
}

static Layout *lay_out(const GenerateOptions *options, const Survey *survey, const GPtrArray *visits,
		       const CostModel *model, Report *report)
{
	const Program *program = survey->program;
	if (options->strategy == STRATEGY_FIRST_TOUCH)
		return layout_new(survey, layout_first_touch(program, visits));
	if (options->strategy != STRATEGY_COST)
		return layout_new(survey, order_by_phase(program, visits,
							 options->strategy == STRATEGY_PHASED_FOR_MEMORY, report));
	Layout *layout = layout_new(survey, layout_least_cost(survey, visits, model));
	layout_add_traced_data(layout, program, visits);
	layout_add_likely(layout, survey, &options->machine);
	return layout;
}

static void report_sizes(const Program *program, const Layout *layout, Report *report)
{
	Table *table = report_table(report, STRV("placed", ">count", ">size"));
	const struct {
		const char *name;
		const char *key;
		const Sequence *sequence;
		bool traced;
	} rows[] = {
		{ "traced functions", "traced_code", &layout->code, true },
		{ "likely functions", "likely_code", &layout->code, false },
		{ "traced constants", "traced_data", &layout->data, true },
		{ "likely constants", "likely_data", &layout->data, false },
	};
	for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
		const Sequence *sequence = rows[row].sequence;
		guint first = rows[row].traced ? 0 : sequence->traced;
		guint end = rows[row].traced ? sequence->traced : sequence->units->len;
		guint64 bytes = 0;
		for (guint i = first; i < end; i++)
			bytes += program_unit(program, units_at(sequence->units, i))->size;
		json_object_set_new(report->json, rows[row].key,
				    json_pack("{s:i, s:I}", "count", end - first, "bytes", (json_int_t)bytes));
		if (end > first) {
			table_cell(table, "%s", rows[row].name);
			table_cell(table, "%u", end - first);
			table_take(table, text_size((double)bytes));
		}
	}
}

// Returns the bytes that the program reads as it is.
static guint64 report_prediction(const GenerateOptions *options, const Program *program, const Layout *layout,
				 const GPtrArray *visits, const CostModel *model, Report *report)
{
	g_autofree guint64 *addresses =
		layout_addresses(program, layout, emit_puts_data_last(program, options->linker));
	g_autoptr(CostModel) packed_model = cost_model_new(program, &options->machine, true);
	g_auto(Cost) baseline = cost_predict_mean(model, visits, NULL);
	g_auto(Cost) ordered = cost_predict_mean(model, visits, addresses);
	g_auto(Cost) packed = cost_predict_mean(packed_model, visits, addresses);
	Table *table = cost_report_table(report, &options->machine);
	cost_report_row(report, table, "baseline", "as it is", &baseline);
	cost_report_row(report, table, "predicted", "with this order", &ordered);
	if (packed.read_bytes < ordered.read_bytes)
		cost_report_row(report, table, "predicted_packed", "and -Wl,-z,pack-relative-relocs", &packed);
	return baseline.read_bytes;
}

static bool write_order(const GenerateOptions *options, Emission *emission, Report *report, GError **error)
{
	if (options->linker == LINKER_OTHER) {
		g_autofree char *text =
			emit_list(emission->survey, emission->layout, options->strategy == STRATEGY_COST, false);
		return file_write_text(options->output, text, error);
	}
	g_autoptr(SectionFinder) sections =
		section_finder_new(emission->survey->program, (const char *const *)options->objects, error);
	emission->sections = sections;
	g_autoptr(Strings) flags = sections ? emit_for_linker(emission, options->output, error) : NULL;
	if (!flags)
		return false;
	g_autofree char *line = shell_join(strings_strv(flags));
	report_line(report, "Compile with -ffunction-sections%s, and link with: %s",
		    emission->layout->data.units->len ? " -fdata-sections" : "", line);
	json_object_set_new(report->json, "ldflags", json_from_strings(flags));
	return true;
}

bool order_generate(const GenerateOptions *options, Report *report, GError **error)
{
	g_autoptr(Program) program = program_open(options->binary, options->symbols, options->map, error);
	g_autoptr(Survey) survey = program ? survey_new(program) : NULL;
	g_autoptr(GPtrArray) visits = survey ? load_visits(options, survey, report, error) : NULL;
	if (!visits)
		return false;
	g_autoptr(CostModel) model = cost_model_new(program, &options->machine, false);
	g_autoptr(Layout) layout = lay_out(options, survey, visits, model, report);
	report_sizes(program, layout, report);
	guint64 baseline_bytes = report_prediction(options, program, layout, visits, model, report);
	// The other strategies list what ran and nothing else.
	bool whole = options->strategy == STRATEGY_COST;
	Emission emission = { survey, layout, NULL, options->linker, whole, whole ? baseline_bytes : 0 };
	return write_order(options, &emission, report, error);
}

bool order_patch(const GenerateOptions *options, Report *report, GError **error)
{
	const char *path = options->inputs[0];
	g_autoptr(OrderFile) order = order_file_load(path, error);
	if (order && order->trace->mentions->len == 0)
		return fail(error, REHONE_ERROR_INPUT, "%s lists no symbols", path);
	g_autoptr(Program) program = order ? program_open(options->binary, options->symbols, NULL, error) : NULL;
	if (!program)
		return false;
	g_autoptr(Survey) survey = survey_new(program);
	g_autoptr(Visit) visit = visit_new(survey, order->trace, CLONES_ALWAYS);
	guint missing = visit->missing->len;
	json_object_update_new(report->json, json_pack("{s:i, s:i, s:o}", "names", visit->names, "renamed",
						       visit->renamed, "missing", json_from_strings(visit->missing)));
	if (!visit_check(visit, order->trace, program, error))
		return false;

	g_autoptr(Layout) layout = layout_new(survey, visit_functions(program, visit));
	g_array_append_vals(layout->data.units, visit->constants->data, visit->listed_constants);
	layout->data.traced = visit->listed_constants;
	g_autofree char *text = emit_list(survey, layout, order->derive, true);
	g_autofree char *gone = strings_summary(visit->missing);
	report_line(report, "%u names: %u as they were, %u under a new name, %u gone%s%s", visit->names,
		    visit->names - visit->renamed - missing, visit->renamed, missing, missing ? ": " : ".", gone);
	return file_write_text(options->output, text, error);
}

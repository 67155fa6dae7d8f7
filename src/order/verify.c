#include "order/verify.h"

#include "base/files.h"
#include "base/text.h"
#include "order/cost_report.h"
#include "order/import.h"
#include "order/order_file.h"
#include "order/page_map.h"
#include "order/placement.h"

static const struct {
	const char *key;
	const char *label;
	const char *cause;
} fates[FATE_COUNT] = {
	[FATE_PLACED] = { "placed", "in place", "" },
	[FATE_MISSING] = { "missing", "missing",
			   "no symbol has the name: it was renamed, inlined or removed, or the order is for another "
			   "program" },
	[FATE_SPLIT_OFF] = { "split_off", "misplaced",
			     "they are in another output section, such as .text.hot: link without -z "
			     "keep-text-section-prefix" },
	[FATE_NOT_MOVED] = { "not_moved", "misplaced",
			     "the linker did not move them: compile with -ffunction-sections, and give the link the "
			     "order in that linker's format" },
};

// Returns the fate that accounts for most of the entries that are not in place.
static Fate report_placement(const Placement *placement, Strings *const examples[FATE_COUNT], Report *report)
{
	Table *table = report_table(report, STRV("entries", ">count", ">size", "cause"));
	Fate worst = FATE_MISSING;
	for (Fate fate = 0; fate < FATE_COUNT; fate++) {
		json_object_set_new(report->json, fates[fate].key,
				    json_pack("{s:i, s:I, s:s, s:o}", "count", placement->counts[fate], "bytes",
					      (json_int_t)placement->bytes[fate], "cause", fates[fate].cause, "names",
					      json_from_strings(examples[fate])));
		if (fate != FATE_PLACED && placement->counts[fate] == 0)
			continue;
		// Splitting also breaks the sequence of the rest.
		if (fate != FATE_PLACED && worst != FATE_SPLIT_OFF &&
		    placement->counts[fate] > placement->counts[worst])
			worst = fate;
		g_autofree char *size = text_size((double)placement->bytes[fate]);
		table_cell(table, "%s", fates[fate].label);
		table_cell(table, "%u", placement->counts[fate]);
		table_cell(table, "%s%s", fate == FATE_MISSING ? "about " : "", size);
		table_cell(table, "%s", fates[fate].cause);
	}
	return worst;
}

// A program, and the predicted cost of its start.
typedef struct {
	Program *program;
	Survey *survey;
	Cost cost;
} Subject;

static void subject_clear(Subject *subject)
{
	cost_clear(&subject->cost);
	g_clear_pointer(&subject->survey, survey_free);
	g_clear_pointer(&subject->program, program_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, subject_clear)

static bool subject_open(Subject *subject, const char *path, const char *symbols, const Trace *listed,
			 const VerifyOptions *options, GError **error)
{
	if (!(subject->program = program_open(path, symbols, NULL, error)))
		return false;
	subject->survey = survey_new(subject->program);
	g_autoptr(GPtrArray) traces = options->trace ? traces_new() : g_ptr_array_new();
	if (!options->trace)
		g_ptr_array_add(traces, (void *)listed);
	else if (!import_traces(options->trace, subject->program, traces, error))
		return false;
	g_autoptr(GPtrArray) visits = visits_new(subject->survey, traces, CLONES_NEVER);
	for (guint i = 0; options->trace && i < traces->len; i++)
		if (!visit_check(visits->pdata[i], traces->pdata[i], subject->program, error))
			return false;
	g_autoptr(CostModel) model = cost_model_new(subject->program, &options->machine, false);
	subject->cost = cost_predict_mean(model, visits, NULL);
	return true;
}

static bool report_costs(const VerifyOptions *options, const OrderFile *order, const Subject *before,
			 const Subject *after, Report *report, GError **error)
{
	Table *table = cost_report_table(report, &options->machine);
	if (before->program)
		cost_report_row(report, table, "baseline", "before", &before->cost);
	cost_report_row(report, table, "predicted", "after", &after->cost);
	if (!before->program && order->baseline_bytes && !options->trace) {
		g_autofree char *size = text_size((double)order->baseline_bytes);
		report_line(report, "Before, as predicted when the order was made: %s read.", size);
		json_object_set_new(report->json, "baseline",
				    json_pack("{s:I}", "read_bytes", (json_int_t)order->baseline_bytes));
	} else if (!before->program) {
		report_line(report, "To see the cost before, name the binary without the order as --baseline.");
	}

	const PageMap both[] = { { "before", before->program ? before->program->binary : NULL, &before->cost },
				 { "after", after->program->binary, &after->cost } };
	size_t count = before->program ? 2 : 1;
	page_map_report(both + 2 - count, count, &options->machine, report);
	g_autofree char *html = options->html ? page_map_html(both + 2 - count, count, &options->machine) : NULL;
	return !html || file_write_text(options->html, html, error);
}

bool order_verify(const VerifyOptions *options, Report *report, GError **error)
{
	g_autoptr(OrderFile) order = order_file_load(options->order, error);
	g_auto(Subject) before = { 0 };
	g_auto(Subject) after = { 0 };
	if (!order || !subject_open(&after, options->binary, options->symbols, order->trace, options, error) ||
	    (options->baseline && !subject_open(&before, options->baseline, NULL, order->trace, options, error)))
		return false;
	if (order->trace->mentions->len == 0)
		return fail(error, REHONE_ERROR_CHECK,
			    "%s is empty: it lists no symbols, and linkers accept that in silence", options->order);

	g_autoptr(GPtrArray) examples = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	while (examples->len < FATE_COUNT)
		g_ptr_array_add(examples, strings_new());
	g_autoptr(Visit) visit = visit_new(after.survey, order->trace, CLONES_NEVER);
	Placement placement = { 0 };
	placement_add(&placement, after.program, visit, (Strings *const *)examples->pdata);
	Fate worst = report_placement(&placement, (Strings *const *)examples->pdata, report);
	double share = MIN(placement_share(&placement),
			   (double)placement.counts[FATE_PLACED] / MAX(placement_entries(&placement), 1));
	json_object_set_new(report->json, "share", json_real(share));
	if (!report_costs(options, order, &before, &after, report, error))
		return false;

	g_autofree char *names = strings_summary(examples->pdata[worst]);
	return share >= options->least_share ||
	       fail(error, REHONE_ERROR_CHECK,
		    "only %.0f%% of %s is in place in %s, and %g%% is needed. %u of %u entries are %s, because %s.\n  "
		    "Such as: %s",
		    100 * share, options->order, options->binary, 100 * options->least_share, placement.counts[worst],
		    placement_entries(&placement), fates[worst].label, fates[worst].cause, names);
}

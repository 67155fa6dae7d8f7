#include "profile/breakdown.h"

#include "profile/filter.h"
#include "profile/shares.h"
#include "profile/summary.h"

#include <math.h>

enum {
	// With fewer, a ratio of two sampled counts is mostly noise.
	FEWEST_FOR_RATIO = 10,
};

typedef struct {
	const Event *event;
	CallTree tree;
	Share *shares;
} Column;

typedef struct {
	const char *heading;
	const char *key;
	const char *over;
	const char *under;
	double scale;
} Ratio;

static const Ratio ratios[] = {
	{ ">instr/cycle", "instructions_per_cycle", "instructions", "cycles", 1 },
	{ ">cache misses/1000 instr", "cache_misses_per_1000_instructions", "cache-misses", "instructions", 1000 },
	{ ">branch misses/1000 instr", "branch_misses_per_1000_instructions", "branch-misses", "instructions", 1000 },
	{ ">cache miss %", "cache_miss_percent", "cache-misses", "cache-references", 100 },
	{ ">branch miss %", "branch_miss_percent", "branch-misses", "branches", 100 },
};

typedef struct {
	const BreakdownOptions *options;
	Labels *labels;
	guint count;
	Column *columns;
	const Column *ratio_columns[G_N_ELEMENTS(ratios)][2]; // NULL unless the recording has both.
	bool inclusive;
} Breakdown;

static void breakdown_clear(Breakdown *breakdown)
{
	for (guint i = 0; i < breakdown->count; i++) {
		call_tree_clear(&breakdown->columns[i].tree);
		g_free(breakdown->columns[i].shares);
	}
	g_free(breakdown->columns);
	labels_free(breakdown->labels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Breakdown, breakdown_clear)

static Tally judged(const Breakdown *breakdown, const Column *column, guint32 label)
{
	return breakdown->inclusive ? column->shares[label].total : column->shares[label].self;
}

static void find_ratios(Breakdown *breakdown)
{
	for (const Column *over = breakdown->columns; over < breakdown->columns + breakdown->count; over++) {
		g_autofree char *name = event_plain_name(over->event->name, false);
		for (const Column *under = breakdown->columns; under < breakdown->columns + breakdown->count; under++) {
			g_autofree char *other = event_plain_name(under->event->name, false);
			for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++) {
				// Both must count the same privilege levels.
				if (!g_str_has_prefix(name, ratios[i].over) ||
				    !g_str_has_prefix(other, ratios[i].under) ||
				    !g_str_equal(name + strlen(ratios[i].over), other + strlen(ratios[i].under)))
					continue;
				breakdown->ratio_columns[i][0] = over;
				breakdown->ratio_columns[i][1] = under;
			}
		}
	}
}

// NaN if it cannot be told.
static double ratio_of(const Breakdown *breakdown, size_t ratio, guint32 label)
{
	Tally over = judged(breakdown, breakdown->ratio_columns[ratio][0], label);
	Tally under = judged(breakdown, breakdown->ratio_columns[ratio][1], label);
	bool enough = MIN(over.samples, under.samples) >= FEWEST_FOR_RATIO && under.period > 0;
	return enough ? ratios[ratio].scale * (double)over.period / (double)under.period : NAN;
}

// A row ranks by its largest share of one of some events.
typedef struct {
	const Breakdown *breakdown;
	const Column *first;
	guint count;
} Ranking;

static double rank_of(const Ranking *ranking, guint32 label)
{
	double largest = 0;
	for (const Column *column = ranking->first; column < ranking->first + ranking->count; column++)
		largest = fmax(largest, percent_of(judged(ranking->breakdown, column, label).period,
						   column->event->total.period));
	return largest;
}

static int compare_rows(const void *a, const void *b, void *ranking)
{
	double x = rank_of(ranking, *(const guint32 *)a);
	double y = rank_of(ranking, *(const guint32 *)b);
	return (x < y) - (x > y);
}

static bool is_row(const Breakdown *breakdown, guint32 number, bool with_threads)
{
	const Label *label = labels_get(breakdown->labels, number);
	const BreakdownOptions *options = breakdown->options;
	bool counted = false;
	for (guint i = 0; i < breakdown->count; i++)
		counted |= judged(breakdown, &breakdown->columns[i], number).samples > 0;
	if (!counted || !label->binary)
		return counted && with_threads;
	return label_matches(label, options->symbols) && (globs_match(options->binaries, label->binary) ||
							  globs_match(options->binaries, path_name(label->binary)));
}

static GArray *find_rows(const Breakdown *breakdown, bool with_threads)
{
	GArray *rows = g_array_new(FALSE, FALSE, sizeof(guint32));
	for (guint32 number = 0; number < breakdown->labels->all->len; number++)
		if (is_row(breakdown, number, with_threads))
			g_array_append_val(rows, number);
	g_array_sort_with_data(rows, compare_rows, &(Ranking){ breakdown, breakdown->columns, breakdown->count });
	return rows;
}

static Table *start_table(const Breakdown *breakdown, const char *title, Report *report)
{
	static const char *const details[][2] = { [BY_SYMBOL] = { "binary" },
						  [BY_THREAD] = { ">pid", ">tid" },
						  [BY_PROCESS] = { ">pid" },
						  [BY_LINE] = { "binary", "`line" } };
	g_autoptr(Strings) headings = strings_new();
	if (breakdown->count == 1)
		strings_add_all(headings,
				breakdown->inclusive ? STRV(">total", ">self", ">samples") : STRV(">self", ">samples"));
	for (guint i = 0; breakdown->count > 1 && i < breakdown->count; i++)
		strings_addf(headings, ">%s%s", breakdown->columns[i].event->name,
			     breakdown->columns[i].event->derived ? " (counted)" : "");
	for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++)
		if (breakdown->ratio_columns[i][0])
			strings_add(headings, ratios[i].heading);
	const char *const *detail = details[breakdown->options->labels.grouping];
	strings_add_all(headings, STRV(detail[0], detail[1]));
	strings_addf(headings, "`%s", title);
	return report_table(report, strings_strv(headings));
}

static void add_row(const Breakdown *breakdown, guint32 number, Table *table)
{
	for (const Column *column = breakdown->columns; column < breakdown->columns + breakdown->count; column++) {
		Tally tally = judged(breakdown, column, number);
		table_cell(table, "%.2f%%", percent_of(tally.period, column->event->total.period));
		if (breakdown->count == 1 && breakdown->inclusive)
			table_cell(table, "%.2f%%",
				   percent_of(column->shares[number].self.period, column->event->total.period));
		if (breakdown->count == 1)
			table_cell(table, "%" G_GUINT64_FORMAT, tally.samples);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++) {
		if (!breakdown->ratio_columns[i][0])
			continue;
		double ratio = ratio_of(breakdown, i, number);
		table_take(table, ratio >= 0 ? g_strdup_printf("%.2f", ratio) : g_strdup("-"));
	}
	const Label *label = labels_get(breakdown->labels, number);
	Grouping grouping = breakdown->options->labels.grouping;
	if (grouping == BY_SYMBOL || grouping == BY_LINE)
		table_cell(table, "%s", label->binary ? path_name(label->binary) : "(thread)");
	if (grouping == BY_LINE)
		table_cell(table, "%s", label->place ? path_for_user(label->place) : "");
	if (grouping == BY_THREAD || grouping == BY_PROCESS)
		table_cell(table, "%d", (gint32)label->thread->pid);
	if (grouping == BY_THREAD)
		table_cell(table, "%d", (gint32)label->thread->tid);
	table_cell(table, "%s%s", label->name, label->inlined ? " (inlined)" : "");
}

static json_t *row_json(const Breakdown *breakdown, const Column *column, guint32 number)
{
	const Label *label = labels_get(breakdown->labels, number);
	const Share *share = &column->shares[number];
	json_t *row = json_pack("{s:o, s:o, s:o, s:o}", "name", json_text(label->name), "binary",
				json_text(label->binary), "self_samples", json_count(share->self.samples),
				"self_period", json_count(share->self.period));
	if (breakdown->inclusive) {
		json_object_set_new(row, "total_samples", json_count(share->total.samples));
		json_object_set_new(row, "total_period", json_count(share->total.period));
	}
	if (label->function && label->function->symbol && !g_str_equal(label->function->symbol, label->name))
		json_object_set_new(row, "mangled", json_text(label->function->symbol));
	if (label->place)
		json_object_set_new(row, "line", json_text(label->place));
	if (label->inlined)
		json_object_set_new(row, "inlined", json_true());
	Grouping grouping = breakdown->options->labels.grouping;
	if (grouping == BY_THREAD || grouping == BY_PROCESS)
		json_object_set_new(row, "pid", json_integer((gint32)label->thread->pid));
	if (grouping == BY_THREAD)
		json_object_set_new(row, "tid", json_integer((gint32)label->thread->tid));
	for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++)
		if (breakdown->ratio_columns[i][0] == column)
			json_object_set_new(row, ratios[i].key, json_finite(ratio_of(breakdown, i, number)));
	return row;
}

// Leaves @rows in another order.
static void write_rows(const Breakdown *breakdown, GArray *rows, const char *title, const char *key, Report *report)
{
	guint shown = breakdown->options->top ? MIN(breakdown->options->top, rows->len) : rows->len;
	Table *table = start_table(breakdown, title, report);
	for (guint i = 0; i < shown; i++)
		add_row(breakdown, g_array_index(rows, guint32, i), table);
	if (shown < rows->len)
		report_line(report, "%u more; --top 0 lists them all.", rows->len - shown);
	for (guint c = 0; breakdown->options->with_json && c < breakdown->count; c++) {
		const Column *column = &breakdown->columns[c];
		g_array_sort_with_data(rows, compare_rows, &(Ranking){ breakdown, column, 1 });
		json_t *list = json_array();
		for (guint i = 0; i < rows->len; i++)
			if (judged(breakdown, column, g_array_index(rows, guint32, i)).samples)
				json_array_append_new(list,
						      row_json(breakdown, column, g_array_index(rows, guint32, i)));
		json_object_set_new(summary_event_json(report->json, column->event), key, list);
	}
}

static bool write_neighbours(Breakdown *breakdown, char **globs, bool callers, Report *report, GError **error)
{
	guint count = breakdown->labels->all->len;
	g_autofree bool *chosen = g_new0(bool, count);
	g_autoptr(Strings) names = strings_new();
	for (guint32 number = 0; number < count; number++) {
		const Label *label = labels_get(breakdown->labels, number);
		if ((chosen[number] = label->binary && label_matches(label, globs)))
			strings_add(names, label->name);
	}
	if (names->len == 0)
		return fail(error, REHONE_ERROR_INPUT, "no stack has a function that matches '%s'. Try '*%s*'", *globs,
			    *globs);
	for (Column *column = breakdown->columns; column < breakdown->columns + breakdown->count; column++) {
		g_free(column->shares);
		column->shares = shares_of_neighbours(&column->tree, count, chosen, callers);
	}
	g_autofree char *summary = strings_summary(names);
	g_autofree char *title = g_strdup_printf("%s of %s", callers ? "callers" : "callees", summary);
	g_autoptr(GArray) rows = find_rows(breakdown, true);
	write_rows(breakdown, rows, title, callers ? "callers" : "callees", report);
	return true;
}

bool breakdown_needs_stacks(const BreakdownOptions *options)
{
	return options->children || options->callers_of || options->callees_of;
}

bool breakdown_write(const Recording *recording, const BreakdownOptions *options, Report *report, GError **error)
{
	g_auto(Breakdown) breakdown = { .options = options,
					.labels = labels_new(options->labels),
					.count = recording->events->len,
					.columns = g_new0(Column, recording->events->len),
					.inclusive = breakdown_needs_stacks(options) };
	for (guint i = 0; i < breakdown.count; i++) {
		breakdown.columns[i].event = recording->events->pdata[i];
		breakdown.columns[i].tree = labels_apply(breakdown.labels, recording, recording->events->pdata[i]);
	}
	find_ratios(&breakdown);
	summary_write(recording, report, report->json);
	if (options->callers_of || options->callees_of)
		return summary_require_stacks(recording, "a list of callers or callees", error) &&
		       (!options->callers_of ||
			write_neighbours(&breakdown, options->callers_of, true, report, error)) &&
		       (!options->callees_of ||
			write_neighbours(&breakdown, options->callees_of, false, report, error));
	if (options->children && !summary_require_stacks(recording, "", NULL) && !options->labels.inlines)
		report_line(report, "It has no call stacks, so a total is no more than its own share.");

	for (guint i = 0; i < breakdown.count; i++)
		breakdown.columns[i].shares = shares_of_labels(&breakdown.columns[i].tree, breakdown.labels->all->len);
	static const char *const names[][2] = { [BY_SYMBOL] = { "symbol", "symbols" },
						[BY_BINARY] = { "binary", "binaries" },
						[BY_THREAD] = { "thread", "threads" },
						[BY_PROCESS] = { "process", "processes" },
						[BY_LINE] = { "symbol", "lines" } };
	Grouping grouping = options->labels.grouping;
	g_autoptr(GArray) rows = find_rows(&breakdown, grouping == BY_THREAD || grouping == BY_PROCESS);
	if (rows->len == 0)
		return fail(error, REHONE_ERROR_INPUT,
			    "nothing that was sampled matches --symbol or --binary. They take globs, such as '*name*'");
	write_rows(&breakdown, rows, names[grouping][0], names[grouping][1], report);
	return true;
}

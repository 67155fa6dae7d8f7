#include "profile/difference.h"

#include "profile/shares.h"
#include "profile/summary.h"

#include <math.h>

#define FALSE_ALARM_RATE 0.05

typedef struct {
	const Label *label;
	Tally old;
	Tally new;
	double change; // In the event's unit.
	bool clear; // It is more than sampling explains.
} Shift;

const Event *difference_counterpart(const Recording *recording, const Event *event)
{
	g_autofree char *wanted = event_plain_name(event->name, false);
	FOR_EACH(const Event, other, recording->events) {
		g_autofree char *name = event_plain_name(other->name, false);
		if (g_str_equal(name, wanted) && other->derived == event->derived)
			return other;
	}
	return NULL;
}

static double mean_period(const Event *event)
{
	return (double)event->total.period / (double)event->total.samples;
}

// If nothing changed, both counts are Poisson draws for one amount. The test is corrected for @tests of them.
static bool is_clear(const Shift *shift, const Event *old, const Event *new, guint tests)
{
	double amount =
		(double)(shift->old.samples + shift->new.samples) / (1 / mean_period(old) + 1 / mean_period(new));
	double deviation = sqrt(amount * (mean_period(old) + mean_period(new)));
	return erfc(fabs(shift->change) / deviation / M_SQRT2) * tests < FALSE_ALARM_RATE;
}

static int compare_shifts(const void *a, const void *b)
{
	const Shift *x = a;
	const Shift *y = b;
	return x->clear != y->clear ? y->clear - x->clear
				    : (fabs(x->change) < fabs(y->change)) - (fabs(x->change) > fabs(y->change));
}

static GArray *find_shifts(Labels *labels, const CallTree trees[2], const Event *old, const Event *new, bool inclusive)
{
	g_autofree Share *before = shares_of_labels(&trees[0], labels->all->len);
	g_autofree Share *after = shares_of_labels(&trees[1], labels->all->len);
	GArray *shifts = g_array_new(FALSE, FALSE, sizeof(Shift));
	for (guint32 i = 0; i < labels->all->len; i++) {
		Shift shift = { .label = labels_get(labels, i),
				.old = inclusive ? before[i].total : before[i].self,
				.new = inclusive ? after[i].total : after[i].self };
		shift.change = (double)shift.new.period - (double)shift.old.period;
		if (shift.label->binary && shift.old.samples + shift.new.samples > 0)
			g_array_append_val(shifts, shift);
	}
	for (guint i = 0; i < shifts->len; i++)
		g_array_index(shifts, Shift, i).clear =
			is_clear(&g_array_index(shifts, Shift, i), old, new, shifts->len);
	g_array_sort(shifts, compare_shifts);
	return shifts;
}

static const char *verdict_of(const Shift *shift)
{
	return !shift->clear ? "undecided" : shift->change > 0 ? "slower" : "faster";
}

static void add_row(const Shift *shift, const Event *old, Table *table)
{
	g_autofree char *size = event_amount(old, fabs(shift->change));
	table_cell(table, "%s%s", shift->change < 0 ? "-" : "+", size);
	table_cell(table, "%+.1f%%", 100 * shift->change / (double)MAX(old->total.period, 1));
	table_take(table, event_amount(old, (double)shift->old.period));
	table_take(table, event_amount(old, (double)shift->new.period));
	table_cell(table, "%s", verdict_of(shift));
	table_cell(table, "%s", path_name(shift->label->binary));
	table_cell(table, "%s", shift->label->name);
}

static json_t *write_event(const GArray *shifts, const Event *old, const Event *new, guint top, Report *report)
{
	g_autofree char *before = event_amount(old, (double)old->total.period);
	g_autofree char *after = event_amount(new, (double)new->total.period);
	double ratio = (double)new->total.period / (double)old->total.period;
	report_heading(report, "%s: from %s to %s (%+.1f%%)", new->name, before, after, 100 * (ratio - 1));
	if (!g_array_index(shifts, Shift, 0).clear)
		report_line(report, "No change is larger than sampling explains.");
	Table *table =
		report_table(report, STRV(">change", ">of the whole", ">old", ">new", "verdict", "binary", "`symbol"));
	json_t *list = json_array();
	for (guint i = 0; i < shifts->len; i++) {
		const Shift *shift = &g_array_index(shifts, Shift, i);
		if (!top || i < top)
			add_row(shift, old, table);
		json_array_append_new(
			list, json_pack("{s:o, s:o, s:s, s:o, s:o, s:o, s:o}", "name", json_text(shift->label->name),
					"binary", json_text(shift->label->binary), "verdict", verdict_of(shift),
					"old_samples", json_count(shift->old.samples), "new_samples",
					json_count(shift->new.samples), "old_period", json_count(shift->old.period),
					"new_period", json_count(shift->new.period)));
	}
	return json_pack("{s:o, s:o, s:o}", "name", json_text(new->name), "ratio", json_finite(ratio), "symbols", list);
}

bool difference_write(const Recording *old, const Recording *new, const DifferenceOptions *options, Report *report,
		      GError **error)
{
	summary_write_pair(old, new, report);
	json_t *events = json_array();
	json_object_set_new(report->json, "events", events);
	FOR_EACH(const Event, event, new->events) {
		const Event *earlier = difference_counterpart(old, event);
		if (!earlier)
			continue;
		if (options->children && earlier->has_stacks != event->has_stacks)
			return fail(error, REHONE_ERROR_INPUT,
				    "only one of the recordings has call stacks. Leave out --children");
		g_autoptr(Labels) labels = labels_new(options->labels);
		g_auto(CallTree) before = labels_apply(labels, old, earlier);
		g_auto(CallTree) after = labels_apply(labels, new, event);
		g_autoptr(GArray) shifts =
			find_shifts(labels, (CallTree[]){ before, after }, earlier, event, options->children);
		json_array_append_new(events, write_event(shifts, earlier, event, options->top, report));
	}
	return json_array_size(events) > 0 ||
	       fail(error, REHONE_ERROR_INPUT,
		    "the recordings have no event in common. Record both with the same --event");
}

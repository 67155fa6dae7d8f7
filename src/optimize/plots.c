#include "optimize/plots.h"

#include "bench/units.h"
#include "report/html.h"

#include <math.h>

enum {
	WIDTH = 760,
	LABEL_WIDTH = 170,
	FIGURE_WIDTH = 70,
	ROW_HEIGHT = 24,
	RUNS_WIDTH = 360,
	RUNS_HEIGHT = 170,
	MARGIN = 24,
	AXIS_WIDTH = 70,
	MOST_DOTS = 300,
};

// An interval that is much wider than this would squeeze all the others.
static const double widest_reach = 0.1;

typedef struct {
	double low;
	double high;
	double start;
	double end;
} Scale;

static double place(const Scale *scale, double value)
{
	double share = scale->high > scale->low ? (value - scale->low) / (scale->high - scale->low) : 0.5;
	return scale->start + CLAMP(share, 0, 1) * (scale->end - scale->start);
}

static void append_grid(GString *svg, const Scale *scale, guint height)
{
	double step = 0.01;
	for (int i = 0; (scale->high - scale->low) / step > 9; i++)
		step *= i % 3 == 1 ? 2.5 : 2;
	for (long tick = lround(ceil((scale->low - 1) / step)); 1 + (double)tick * step <= scale->high; tick++) {
		double x = place(scale, 1 + (double)tick * step);
		html_append(svg,
			    "<line class='%s' x1='%.1f' x2='%.1f' y2='%u'/><text class='tick' x='%.1f' "
			    "y='%u'>%s%g%%</text>",
			    tick ? "grid" : "zero", x, x, height, x, height + 16, tick > 0 ? "+" : "",
			    100 * (double)tick * step);
	}
}

char *plot_ratios(const GArray *rows)
{
	Scale scale = { 0.98, 1.02, LABEL_WIDTH + MARGIN, WIDTH - FIGURE_WIDTH };
	for (guint i = 0; i < rows->len; i++) {
		const Estimate *estimate = &g_array_index(rows, PlotRow, i).estimate;
		scale.low = fmin(scale.low, fmax(estimate->low, estimate->ratio - widest_reach));
		scale.high = fmin(fmax(scale.high, fmin(estimate->high, estimate->ratio + widest_reach)), 10);
	}
	guint height = rows->len * ROW_HEIGHT;
	GString *svg = g_string_new(NULL);
	html_append(svg,
		    "<svg class='ratios' role='img' aria-label='Changes with their intervals' viewBox='0 0 %d %u'>",
		    WIDTH, height + MARGIN);
	append_grid(svg, &scale, height);
	for (guint i = 0; i < rows->len; i++) {
		const PlotRow *row = &g_array_index(rows, PlotRow, i);
		guint y = i * ROW_HEIGHT + ROW_HEIGHT / 2;
		html_append(svg,
			    "<g class='%s'><text class='label' x='%d' y='%u'>%s</text><line class='interval' x1='%.1f' "
			    "x2='%.1f' y1='%u' y2='%u'/>"
			    "<circle cx='%.1f' cy='%u' r='4.5'/><text class='label' x='%d' y='%u'>%+.1f%%</text></g>",
			    row->faint ? "plain" : "optimised", LABEL_WIDTH, y + 4, row->label,
			    place(&scale, row->estimate.low), place(&scale, row->estimate.high), y, y,
			    place(&scale, row->estimate.ratio), y, WIDTH, y + 4, 100 * (row->estimate.ratio - 1));
	}
	return g_string_free(g_string_append(svg, "</svg>"), FALSE);
}

char *plot_runs(const Comparison *comparison, guint workload)
{
	const Workload *about = g_array_index(comparison->workloads, WorkloadResult, workload).workload;
	guint count = comparison->runs->len / comparison->workloads->len;
	const double *runs = &g_array_index(comparison->runs, double, (size_t)workload *count);
	count = MIN(count, 2 * MOST_DOTS);
	Scale up = { INFINITY, -INFINITY, RUNS_HEIGHT - MARGIN, MARGIN + 6 };
	for (guint i = 0; i < count; i++)
		up = (Scale){ fmin(up.low, runs[i]), fmax(up.high, runs[i]), up.start, up.end };
	Scale across = { 0, count / 2.0 - 1, AXIS_WIDTH + 8, RUNS_WIDTH - 6 };
	GString *svg = g_string_new(NULL);
	html_append(svg,
		    "<svg class='runs' role='img' aria-label='The runs of %s' viewBox='0 0 %d %d'><text class='title' "
		    "x='%d' y='14'>%s</text>"
		    "<text class='tick' x='%d' y='%d'>%u rounds</text>",
		    about->name, RUNS_WIDTH, RUNS_HEIGHT, AXIS_WIDTH, about->name, (RUNS_WIDTH + AXIS_WIDTH) / 2,
		    RUNS_HEIGHT - 4, count / 2);
	for (int i = 0; i < 3; i++) {
		double value = up.low + (up.high - up.low) * i / 2;
		g_autofree char *text = unit_format(
			value, metric_is_replaced(comparison->metrics[0], about) ? "" : comparison->metrics[0]->unit);
		double y = place(&up, value);
		html_append(svg,
			    "<line class='grid' x1='%d' x2='%d' y1='%.1f' y2='%.1f'/><text class='label' x='%d' "
			    "y='%.1f'>%s</text>",
			    AXIS_WIDTH, RUNS_WIDTH, y, y, AXIS_WIDTH - 6, y + 4, text);
	}
	for (guint i = 0; i < count; i++)
		html_append(svg, "<circle class='%s' cx='%.1f' cy='%.1f' r='2.5'/>", i % 2 ? "optimised" : "plain",
			    place(&across, floor(i / 2.0)), place(&up, runs[i]));
	return g_string_free(g_string_append(svg, "</svg>"), FALSE);
}

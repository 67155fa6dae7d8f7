#include "optimize/page.h"

#include "base/interrupt.h"
#include "base/process.h"
#include "base/shell.h"
#include "optimize/outcome.h"
#include "optimize/pictures.h"
#include "optimize/plots.h"
#include "optimize/ship.h"
#include "report/html.h"

// The pictures cost a few more runs of each workload.
static const double longest_workloads_seconds = 60;

char *page_path(const Loop *loop)
{
	return workspace_path(loop->workspace, "report.html", NULL);
}

static void add_ratio_rows(GArray *rows, const Comparison *comparison, bool faint)
{
	for (guint w = 0; comparison && w < comparison->workloads->len; w++) {
		const WorkloadResult *result = &g_array_index(comparison->workloads, WorkloadResult, w);
		g_array_append_val(rows, ((PlotRow){ result->workload->name, result->estimates[0], faint }));
	}
}

static void add_runs(GString *html, const Comparison *comparison)
{
	for (guint w = 0; comparison && w < comparison->workloads->len; w++) {
		g_autofree char *plot = plot_runs(comparison, w);
		g_string_append(html, plot);
	}
}

static void add_gains(const Proof *proof, Report *page)
{
	report_heading(page, "Gain on each workload");
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(PlotRow));
	add_ratio_rows(rows, proof->test, false);
	add_ratio_rows(rows, proof->train, proof->test);
	report_figure(page, plot_ratios(rows));
	outcome_add_workloads(proof, page);
	GString *runs = g_string_new("<h2>The runs</h2><p><i class='plain'></i>baseline <i "
				     "class='optimised'></i>optimised</p><div class='grid'>");
	add_runs(runs, proof->test);
	add_runs(runs, proof->train);
	report_figure(page, g_string_free(g_string_append(runs, "</div>"), FALSE));
}

static void add_stages(const Loop *loop, const Search *search, const Proof *proof, Report *page)
{
	report_heading(page, "Stages");
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(PlotRow));
	FOR_EACH(const StageResult, result, search->results)
		if (result->screening)
			g_array_append_val(rows, ((PlotRow){ result->stage->name, result->screening->overall[0],
							     !outcome_keeps(result, proof) }));
	report_line(page, "Each was screened on the training workloads, against the best build before it.");
	if (rows->len > 0)
		report_figure(page, plot_ratios(rows));
	outcome_add_stages(loop, search, proof, page);
}

// Takes ownership of @inner, a whole page or NULL.
static void add_picture(Report *page, const char *title, char *inner)
{
	GString *html = inner ? g_string_new(NULL) : NULL;
	if (html) {
		html_append(html, "<h2>%s</h2><iframe title='%s'  srcdoc='%s'></iframe>", title, title, inner);
		report_figure(page, g_string_free(html, FALSE));
	}
	g_free(inner);
}

static void add_commands(const Loop *loop, const Proof *proof, Report *page)
{
	report_heading(page, "To reproduce");
	Table *table = report_table(page, STRV("to", "`run"));
	g_autoptr(Strings) argv = strings_from(STRV("rehone"));
	g_autoptr(Strings) own = process_own_arguments();
	for (guint i = 1; i < own->len; i++)
		if (!g_str_equal(own->pdata[i], "--fresh"))
			strings_add(argv, ship_may_hold_secret(own->pdata[i]) ||
							  g_str_equal(own->pdata[i - 1], "--token-command")
						  ? "(not shown)"
						  : own->pdata[i]);
	strings_add(argv, "--fresh");
	table_cell(table, "measure again");
	table_take(table, shell_join(strings_strv(argv)));
	if (!proof->winner)
		return;
	table_cell(table, "build the same binary");
	table_cell(table, "rehone build");
	const Workload *workload = (loop->project->test->len ? loop->project->test : loop->project->train)->pdata[0];
	if (workload->server || workload->apk || workload->prepare || shell_mentions(workload->command, "TMP") ||
	    ship_may_hold_secret(workload->command))
		return;
	g_autoptr(Strings) bench = strings_from(STRV("rehone", "bench"));
	for (int i = 0; i < 2; i++) {
		g_autofree char *quoted = shell_quote(path_for_user((i ? proof->winner : loop->baseline)->build->run));
		g_autofree char *variable = g_strconcat("BIN=", quoted, NULL);
		g_ptr_array_add(bench, shell_expand(workload->command, STRV(variable)));
	}
	table_cell(table, "compare the two");
	table_take(table, shell_join(strings_strv(bench)));
}

static Report *compose(Loop *loop, const Search *search, const Proof *proof)
{
	Report *page = report_new();
	g_autofree char *verdict = outcome_verdict(proof);
	report_heading(page, "%s", verdict);
	report_line(page, "%s, built by %s for %s.", build_binary(loop->baseline->build, 0)->name,
		    loop->compiler->version, loop->compiler->triple);
	outcome_add_size(loop, proof, page);
	FOR_EACH_STRING(note, loop->notes)
		report_line(page, "%s", note);
	if (proof->train)
		add_gains(proof, page);
	add_stages(loop, search, proof, page);
	outcome_add_unreached(loop, true, page);
	if (proof->train && loop_seconds_left(loop) > 0 &&
	    loop->training_seconds + loop->test_seconds < longest_workloads_seconds &&
	    !project_trains_an_app(loop->project)) {
		add_picture(page, "Where the time went", pictures_flame_graph(loop, proof->winner));
		add_picture(page, "What a start reads", pictures_page_map(loop, proof->winner));
	}
	add_commands(loop, proof, page);
	return page;
}

bool page_write(Loop *loop, const Search *search, const Proof *proof, Report *report, GError **error)
{
	timeline_step(loop->timeline, "writing the report");
	g_autoptr(Report) page = compose(loop, search, proof);
	g_autofree char *html = report_render_html(page);
	g_autofree char *markdown = report_render_markdown(page);
	g_autofree char *path = page_path(loop);
	g_autofree char *markdown_path = workspace_path(loop->workspace, PAGE_SUMMARY, NULL);
	json_object_set_new(report->json, "report", json_text(path));
	return interrupt_check(error) && file_write_text(path, html, error) &&
	       file_write_text(markdown_path, markdown, error);
}

#include "report/report.h"

#include "report/html.h"

#include <math.h>

// A line; or a table, with the line that it is folded behind.
typedef struct {
	Table *table;
	char *line;
	bool heading;
	bool is_figure; // The line is HTML.
} Block;

static void block_free(void *pointer)
{
	Block *block = pointer;
	g_clear_pointer(&block->table, table_free);
	g_free(block->line);
	g_free(block);
}

Report *report_new(void)
{
	Report *report = g_new(Report, 1);
	*report = (Report){ json_object(), g_ptr_array_new_with_free_func(block_free), NULL, 0 };
	return report;
}

void report_free(Report *report)
{
	json_decref(report->json);
	g_ptr_array_unref(report->blocks);
	g_clear_pointer(&report->csv, table_free);
	g_free(report);
}

Table *report_table(Report *report, const char *const *headings)
{
	Block block = { .table = table_new(headings) };
	g_ptr_array_add(report->blocks, g_memdup2(&block, sizeof block));
	return block.table;
}

// Names from a file must not steer the terminal.
G_GNUC_PRINTF(3, 0) static void add_line(Report *report, bool heading, const char *format, va_list arguments)
{
	Block block = { .line = g_strdup_vprintf(format, arguments), .heading = heading };
	for (char *at = block.line; *at; at++)
		if (g_ascii_iscntrl(*at) && *at != '\n')
			*at = ' ';
	g_ptr_array_add(report->blocks, g_memdup2(&block, sizeof block));
}

void report_line(Report *report, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	add_line(report, false, format, arguments);
	va_end(arguments);
}

void report_heading(Report *report, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	add_line(report, true, format, arguments);
	va_end(arguments);
}

void report_figure(Report *report, char *html)
{
	Block *block = g_new0(Block, 1);
	block->line = html;
	block->is_figure = true;
	g_ptr_array_add(report->blocks, block);
}

void report_fold(Report *report, const char *summary)
{
	((Block *)report->blocks->pdata[report->blocks->len - 1])->line = g_strdup(summary);
}

char *report_render_text(const Report *report)
{
	GString *out = g_string_new(NULL);
	const Block *previous = NULL;
	FOR_EACH(const Block, block, report->blocks) {
		if (block->is_figure)
			continue;
		if (previous && (previous->table || block->table || block->heading))
			g_string_append_c(out, '\n');
		if (block->table)
			table_render_text(block->table, report->width, out);
		else
			g_string_append_printf(out, "%s\n", block->line);
		previous = block;
	}
	return g_string_free(out, FALSE);
}

char *report_render_markdown(const Report *report)
{
	GString *out = g_string_new(NULL);
	FOR_EACH(const Block, block, report->blocks) {
		if (block->is_figure)
			continue;
		g_string_append(out, out->len ? "\n" : "");
		if (!block->table) {
			g_string_append(out, block->heading ? "### " : "");
			markdown_append(out, block->line);
			g_string_append_c(out, '\n');
			continue;
		}
		if (block->line)
			g_string_append_printf(out, "<details><summary>%s</summary>\n\n", block->line);
		table_render_markdown(block->table, out);
		g_string_append(out, block->line ? "\n</details>\n" : "");
	}
	return g_string_free(out, FALSE);
}

char *report_render_html(const Report *report)
{
	const Block *first = report->blocks->pdata[0];
	GString *html = html_start(first->line);
	FOR_EACH(const Block, block, report->blocks) {
		const char *tag = block == first ? "h1" : block->heading ? "h2" : "p";
		if (block->table)
			table_render_html(block->table, html);
		else if (block->is_figure)
			g_string_append(html, block->line);
		else
			html_append(html, "<%s>%s</%s>", tag, block->line, tag);
		g_string_append_c(html, '\n');
	}
	return g_string_free(g_string_append(html, "</html>\n"), FALSE);
}

char *report_render_csv(const Report *report)
{
	GString *out = g_string_new(NULL);
	if (report->csv)
		table_render_csv(report->csv, out);
	return g_string_free(out, FALSE);
}

char *estimate_text(const Estimate *estimate)
{
	if (isnan(estimate->ratio))
		return g_strdup("none: the baseline is 0");
	if (estimate->low == 0 || isinf(estimate->high))
		return g_strdup_printf("%.3f (no interval)", estimate->ratio);
	return g_strdup_printf("%.3f (%.3f to %.3f)", estimate->ratio, estimate->low, estimate->high);
}

void estimate_to_json(const Estimate *estimate, json_t *object)
{
	json_object_set_new(object, "verdict", json_string(verdict_name(estimate->verdict)));
	json_object_set_new(object, "ratio", json_finite(estimate->ratio));
	json_object_set_new(object, "low",
			    json_finite(isinf(estimate->high) && estimate->low == 0 ? NAN : estimate->low));
	json_object_set_new(object, "high", json_finite(estimate->high));
	json_object_set_new(object, "rounds", json_integer(estimate->rounds));
}

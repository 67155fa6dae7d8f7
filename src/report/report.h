// A command's result: tables and lines for people, and JSON for programs.
#pragma once

#include "base/json.h"
#include "report/table.h"
#include "stats/estimate.h"

typedef struct {
	json_t *json; // An object.
	GPtrArray *blocks;
	Table *csv; // Its figures in full, or NULL if it has none.
	guint width; // Of the terminal that its text is for, or 0.
} Report;

Report *report_new(void);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

// The report owns the table.
Table *report_table(Report *report, const char *const *headings);
void report_line(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
// A line that starts a new part.
void report_heading(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Takes ownership of @html, which only a page shows.
void report_figure(Report *report, char *html);
// Puts the last table behind a @summary that opens it, where the format can.
void report_fold(Report *report, const char *summary);

char *report_render_text(const Report *report);
char *report_render_markdown(const Report *report);
// The report must start with a heading, which is its title.
char *report_render_html(const Report *report);
char *report_render_csv(const Report *report);

// "0.812 (0.794 to 0.831)"
char *estimate_text(const Estimate *estimate);
// Sets verdict, ratio, low, high and rounds in @object.
void estimate_to_json(const Estimate *estimate, json_t *object);

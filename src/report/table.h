// Rows of text under a heading row.
#pragma once

#include "base/lists.h"

typedef struct Table Table;

// A heading that starts with '>' aligns its column to the right; one with '`' holds commands or names.
Table *table_new(const char *const *headings);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

// Appends a cell. Rows fill from left to right.
void table_cell(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The same, taking ownership of @text.
void table_take(Table *table, char *text);

// The last column wraps to keep within @width, unless that is 0.
void table_render_text(const Table *table, guint width, GString *out);
void table_render_markdown(const Table *table, GString *out);
void table_render_html(const Table *table, GString *out);
void table_render_csv(const Table *table, GString *out);

// Appends @text so that Markdown shows it as it is.
void markdown_append(GString *out, const char *text);
// A cell that a spreadsheet would take for a formula gets an apostrophe in front.
void csv_append(GString *out, const char *cell);

// Rows of text under a heading row.
#pragma once

#include "base/lists.h"

typedef struct Table Table;

// A heading that starts with '>' aligns its column to the right.
Table *table_new(const char *const *headings);
void table_free(Table *table);

// Appends a cell. Rows fill from left to right.
void table_cell(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The same, taking ownership of @text.
void table_take(Table *table, char *text);

void table_render_text(const Table *table, GString *out);

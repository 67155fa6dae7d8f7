#include "report/table.h"

struct Table {
	guint columns;
	bool *right_aligned;
	Strings *cells; // The headings first.
};

Table *table_new(const char *const *headings)
{
	Table *table = g_new0(Table, 1);
	table->columns = g_strv_length((char **)headings);
	table->right_aligned = g_new(bool, table->columns);
	table->cells = strings_new();
	for (guint i = 0; i < table->columns; i++) {
		table->right_aligned[i] = headings[i][0] == '>';
		strings_add(table->cells, headings[i] + table->right_aligned[i]);
	}
	return table;
}

void table_free(Table *table)
{
	g_free(table->right_aligned);
	g_ptr_array_unref(table->cells);
	g_free(table);
}

void table_take(Table *table, char *text)
{
	char *valid = g_utf8_make_valid(text, -1);
	for (char *at = valid; *at; at++)
		if (g_ascii_iscntrl(*at))
			*at = ' ';
	g_ptr_array_add(table->cells, valid);
	g_free(text);
}

void table_cell(Table *table, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	table_take(table, g_strdup_vprintf(format, arguments));
	va_end(arguments);
}

static int display_width(const char *text)
{
	int width = 0;
	for (; *text; text = g_utf8_next_char(text)) {
		gunichar character = g_utf8_get_char(text);
		width += character < 0x80 ? 1 : g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
	}
	return width;
}

void table_render_text(const Table *table, GString *out)
{
	g_autofree int *widths = g_new0(int, table->columns);
	for (guint i = 0; i < table->cells->len; i++)
		widths[i % table->columns] = MAX(widths[i % table->columns], display_width(table->cells->pdata[i]));

	for (guint i = 0; i < table->cells->len; i++) {
		guint column = i % table->columns;
		const char *cell = table->cells->pdata[i];
		int padding = widths[column] - display_width(cell);
		int before = table->right_aligned[column] ? padding : 0;
		g_string_append_printf(out, "%*s%s%*s", before, "", cell, padding - before + 2, "");
		if (column + 1 == table->columns) {
			while (out->len > 0 && out->str[out->len - 1] == ' ')
				g_string_truncate(out, out->len - 1);
			g_string_append_c(out, '\n');
		}
	}
}

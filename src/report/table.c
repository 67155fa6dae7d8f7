#include "report/table.h"

#include "base/text.h"
#include "report/html.h"

enum {
	NARROWEST_COLUMN = 20,
};

struct Table {
	guint columns;
	char *styles; // For each column: '>', '`' or 0.
	Strings *cells; // The headings first.
};

Table *table_new(const char *const *headings)
{
	Table *table = g_new0(Table, 1);
	table->columns = g_strv_length((char **)headings);
	table->styles = g_new0(char, table->columns);
	table->cells = strings_new();
	for (guint i = 0; i < table->columns; i++) {
		if (headings[i][0] == '>' || headings[i][0] == '`')
			table->styles[i] = headings[i][0];
		strings_add(table->cells, headings[i] + (table->styles[i] != 0));
	}
	return table;
}

void table_free(Table *table)
{
	g_free(table->styles);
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

static void append_spaces(GString *out, int count)
{
	for (; count > 0; count--)
		g_string_append_c(out, ' ');
}

// Breaks @text, which starts at @column, between its words.
static void append_wrapped(GString *out, const char *text, int column, int width)
{
	int indent = width - column >= NARROWEST_COLUMN ? column : 4;
	g_auto(GStrv) words = g_strsplit(text, " ", -1);
	for (char **word = words; *word; word++) {
		if (column > indent && column + display_width(*word) > width) {
			g_string_append_c(g_string_truncate(out, out->len - 1), '\n');
			append_spaces(out, column = indent);
		}
		g_string_append_printf(out, "%s ", *word);
		column += display_width(*word) + 1;
	}
}

void table_render_text(const Table *table, guint width, GString *out)
{
	g_autofree int *widths = g_new0(int, table->columns);
	for (guint i = 0; i < table->cells->len; i++)
		widths[i % table->columns] = MAX(widths[i % table->columns], display_width(table->cells->pdata[i]));
	int last_start = 0;
	for (guint column = 0; column + 1 < table->columns; column++)
		last_start += widths[column] + 2;

	for (guint i = 0; i < table->cells->len; i++) {
		guint column = i % table->columns;
		const char *cell = table->cells->pdata[i];
		int padding = widths[column] - display_width(cell);
		int before = table->styles[column] == '>' ? padding : 0;
		append_spaces(out, before);
		if (width && column + 1 == table->columns && !table->styles[column])
			append_wrapped(out, cell, last_start, (int)width);
		else
			g_string_append(out, cell);
		append_spaces(out, padding - before + 2);
		if (column + 1 == table->columns) {
			while (out->len > 0 && out->str[out->len - 1] == ' ')
				g_string_truncate(out, out->len - 1);
			g_string_append_c(out, '\n');
		}
	}
}

void markdown_append(GString *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\`*_[]<>|&#~$@", *text))
			g_string_append_c(out, '\\');
		g_string_append_c(out, *text);
	}
}

// The fence must be longer than any run of backticks inside it.
static void append_code(GString *out, const char *text)
{
	size_t longest = 0;
	for (const char *at = text; *at; at++)
		longest = MAX(longest, strspn(at, "`"));
	g_autofree char *fence = g_strnfill(longest + 1, '`');
	g_autofree char *escaped = text_replace(text, "|", "\\|");
	const char *gap = longest ? " " : "";
	if (*text)
		g_string_append_printf(out, "%s%s%s%s%s", fence, gap, escaped, gap, fence);
}

void table_render_markdown(const Table *table, GString *out)
{
	for (guint i = 0; i < table->cells->len; i++) {
		guint column = i % table->columns;
		g_string_append(out, "| ");
		(table->styles[column] == '`' && i >= table->columns ? append_code
								     : markdown_append)(out, table->cells->pdata[i]);
		g_string_append(out, column + 1 < table->columns ? " " : " |\n");
		for (guint rule = 0; i + 1 == table->columns && rule < table->columns; rule++)
			g_string_append_printf(out, "%s%s", table->styles[rule] == '>' ? "|---:" : "|:---",
					       rule + 1 < table->columns ? "" : "|\n");
	}
}

void table_render_html(const Table *table, GString *out)
{
	g_string_append(out, "<div class='scroll'><table>");
	for (guint i = 0; i < table->cells->len; i++) {
		char style = table->styles[i % table->columns];
		g_string_append(out, i % table->columns ? "" : "\n<tr>");
		html_append(out, "<%s class='%s'>%s", i < table->columns ? "th" : "td",
			    style == '>'   ? "number"
			    : style == '`' ? "code"
					   : "",
			    (const char *)table->cells->pdata[i]);
	}
	g_string_append(out, "</table></div>");
}

static bool looks_like_formula(const char *cell)
{
	char *end;
	g_ascii_strtod(cell, &end);
	return *cell && strchr("=+-@", *cell) && *end != '\0';
}

void csv_append(GString *out, const char *cell)
{
	const char *quote = strpbrk(cell, ",\"") ? "\"" : "";
	g_autofree char *doubled = text_replace(cell, "\"", "\"\"");
	g_string_append_printf(out, "%s%s%s%s", quote, looks_like_formula(cell) ? "'" : "", doubled, quote);
}

void table_render_csv(const Table *table, GString *out)
{
	for (guint i = 0; i < table->cells->len; i++) {
		csv_append(out, table->cells->pdata[i]);
		g_string_append_c(out, (i + 1) % table->columns ? ',' : '\n');
	}
}

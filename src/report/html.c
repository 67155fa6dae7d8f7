#include "report/html.h"

static const char style[] = {
#include "page.css.inc"
	'\0',
};

void html_append(GString *html, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *escaped = g_markup_vprintf_escaped(format, arguments);
	va_end(arguments);
	g_autofree char *valid = g_utf8_make_valid(escaped, -1);
	g_string_append(html, valid);
}

GString *html_start(const char *title)
{
	GString *html = g_string_new("<!doctype html>\n<html lang='en'><meta charset='utf-8'>\n"
				     "<meta name='viewport' content='width=device-width, initial-scale=1'>\n");
	html_append(html, "<title>%s</title>\n", title);
	g_string_append_printf(html, "<style>\n%s</style>\n", style);
	return html;
}

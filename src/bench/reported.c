#include "bench/reported.h"

#include <math.h>

enum {
	// Output with more is a log or a table, and only its last lines count.
	MAX_READINGS = 64,
};

#define NUMBER "[-+]?(?:[0-9]{1,3}(?:,[0-9]{3})+(?:\\.[0-9]+)?|[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
#define LINE                                                                                                           \
	"^[ \\t]*([^:\\n]{1,80}?)[ \\t]*:[ \\t]*(" NUMBER                                                              \
	")[ \\t]*([^\\s0-9.,:(][^\\s(]*)?[ \\t]*(\\(higher is better\\))?[ \\t\\r]*$"

static void reading_clear(void *pointer)
{
	Reading *reading = pointer;
	g_free(reading->name);
	g_free(reading->unit);
}

const Reading *reported_find(const GArray *readings, const char *name)
{
	for (guint i = 0; i < readings->len; i++)
		if (g_ascii_strcasecmp(g_array_index(readings, Reading, i).name, name) == 0)
			return &g_array_index(readings, Reading, i);
	return NULL;
}

// NaN unless all of @text is a number. Commas may only group thousands.
static double parse_number(const char *text)
{
	static GRegex *number;
	if (!number)
		number = g_regex_new("^\\s*" NUMBER "\\s*$", G_REGEX_RAW, 0, NULL);
	if (!g_regex_match(number, text, 0, NULL))
		return NAN;
	g_autoptr(GString) digits = g_string_new(text);
	g_string_replace(digits, ",", "", 0);
	return g_ascii_strtod(digits->str, NULL);
}

static char *group(const GMatchInfo *match, int number)
{
	char *text = g_match_info_fetch(match, number);
	return text ? text : g_strdup("");
}

GArray *reported_read(const char *output, const GRegex *pattern, const char *name)
{
	static GRegex *line;
	if (!line)
		line = g_regex_new(LINE, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
	GArray *readings = g_array_new(FALSE, FALSE, sizeof(Reading));
	g_array_set_clear_func(readings, reading_clear);
	int value_group = pattern ? MIN(g_regex_get_capture_count(pattern), 1) : 2;
	g_autoptr(GMatchInfo) match = NULL;
	for (g_regex_match(pattern ? pattern : line, output, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *value = group(match, value_group);
		g_autofree char *remark = pattern ? g_strdup("") : group(match, 4);
		if (!isfinite(parse_number(value)))
			continue;
		Reading reading = { pattern ? g_strdup(name) : group(match, 1), parse_number(value),
				    group(match, value_group + 1), *remark };
		const Reading *earlier = reported_find(readings, reading.name);
		if (earlier)
			g_array_remove_index(readings, (guint)(earlier - &g_array_index(readings, Reading, 0)));
		else if (readings->len == MAX_READINGS)
			g_array_remove_index(readings,
					     reported_find(readings, name) == &g_array_index(readings, Reading, 0));
		g_array_append_val(readings, reading);
	}
	return readings;
}

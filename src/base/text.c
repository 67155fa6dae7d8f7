#include "base/text.h"

#include "base/files.h"

#include <math.h>

#define MOST_TEXT_BYTES (G_GUINT64_CONSTANT(4) << 30)

enum {
	TAIL_LINES = 15,
	TAIL_BYTES = 3000,
};

static GBytes *text_within(GBytes *bytes, const char *path, GError **error)
{
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);
	if (size > 0 && memchr(data, '\0', size)) {
		fail(error, REHONE_ERROR_INPUT,
		     "%s is not plain text: it holds NUL bytes. If it is UTF-16, save it as UTF-8",
		     path_for_user(path));
		return NULL;
	}
	size_t mark = size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
	return size > mark ? g_bytes_new_from_bytes(bytes, mark, size - mark) : g_bytes_new_static("", 0);
}

GBytes *text_map(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	return bytes ? text_within(bytes, path, error) : NULL;
}

char *text_from_bytes(GBytes *bytes, const char *path, GError **error)
{
	g_autoptr(GBytes) text = text_within(bytes, path, error);
	if (!text)
		return NULL;
	return g_bytes_get_size(text) ? g_strndup(g_bytes_get_data(text, NULL), g_bytes_get_size(text)) : g_strdup("");
}

char *text_read(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_check_size(path, MOST_TEXT_BYTES, error) ? file_read(path, error) : NULL;
	return bytes ? text_from_bytes(bytes, path, error) : NULL;
}

char *text_next_line(char **rest)
{
	char *line = *rest;
	if (*line == '\0')
		return NULL;
	char *end = line + strcspn(line, "\r\n");
	size_t returns = strspn(end, "\r");
	*rest = end + returns + (end[returns] == '\n');
	*end = '\0';
	return line;
}

char *text_quote_tail(const char *output, size_t size)
{
	size_t kept = MIN(size, TAIL_BYTES);
	g_autofree char *valid = g_utf8_make_valid(kept ? output + size - kept : "", (gssize)kept);
	g_auto(GStrv) lines = g_strsplit(g_strchomp(valid), "\n", -1);
	guint count = g_strv_length(lines);
	GString *quote = g_string_new(count ? "" : "\n  (no output)");
	for (guint i = count > TAIL_LINES ? count - TAIL_LINES : 0; i < count; i++)
		g_string_append_printf(quote, "\n  | %s", lines[i]);
	return g_string_free(quote, FALSE);
}

char *text_quote_file_tail(const char *path)
{
	g_autoptr(GBytes) bytes = file_read(path, NULL);
	size_t size = 0;
	const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
	return text_quote_tail(data, size);
}

char *text_replace(const char *text, const char *old, const char *new)
{
	GString *replaced = g_string_new(text);
	g_string_replace(replaced, old, new, 0);
	return g_string_free(replaced, FALSE);
}

static size_t edit_distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	g_autofree size_t *row = g_new(size_t, length + 1);
	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= length; j++) {
			size_t substituted = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
			diagonal = row[j];
			row[j] = MIN(substituted, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

const char *text_nearest(const char *word, const char *const *candidates)
{
	const char *nearest = NULL;
	size_t least = G_MAXSIZE;
	for (; *candidates; candidates++) {
		// "training" is nearer to "train" than its edits suggest.
		size_t distance = g_str_has_prefix(word, *candidates) ? 1 : edit_distance(word, *candidates);
		if (distance < least) {
			least = distance;
			nearest = *candidates;
		}
	}
	return nearest;
}

bool text_parse_seconds(const char *text, const char *what, double *seconds, GError **error)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "", 1 }, { "ms", 1e-3 }, { "s", 1 }, { "m", 60 }, { "min", 60 }, { "h", 3600 } };

	char *unit;
	double number = g_ascii_strtod(text, &unit);
	unit += strspn(unit, " ");
	for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
		if (number > 0 && number < 1e8 && g_ascii_strcasecmp(unit, units[i].name) == 0) {
			*seconds = number * units[i].seconds;
			return true;
		}
	}
	return fail(error, REHONE_ERROR_INPUT, "%s: '%s' is not a time. Write it like 500ms, 90s, 30m or 2h", what,
		    text);
}

bool text_parse_percent(const char *text, const char *what, double *fraction, GError **error)
{
	char *end;
	*fraction = g_ascii_strtod(text, &end) / 100;
	if (end == text || !(*fraction >= 0 && *fraction < 100) || (*end && !g_str_equal(end, "%")))
		return fail(error, REHONE_ERROR_INPUT, "%s: '%s' is not a percentage, such as 2%% or 0.5%%", what,
			    text);
	return *end || *fraction == 0 || *fraction >= 0.01 ||
	       fail(error, REHONE_ERROR_INPUT, "%s: '%s' could be %s%% or %g%%. Write the %% sign", what, text, text,
		    *fraction * 10000);
}

char *text_posix_pattern(const char *pattern)
{
	return text_replace(pattern, "\\d", "[0-9]");
}

// Three significant digits, or all that stand before the point.
static char *with_unit(double value, const char *unit)
{
	return g_strdup_printf("%.*f %s", fabs(value) < 9.995 ? 2 : fabs(value) < 99.95 ? 1 : 0, value, unit);
}

char *text_hex(const guint8 *bytes, size_t size)
{
	GString *hex = g_string_new(NULL);
	for (size_t i = 0; i < size; i++)
		g_string_append_printf(hex, "%02x", bytes[i]);
	return g_string_free(hex, FALSE);
}

void text_append_number(GString *text, guint64 number)
{
	if (number >= 10)
		text_append_number(text, number / 10);
	g_string_append_c(text, (char)('0' + number % 10));
}

char *text_duration(double seconds)
{
	if (seconds == 0)
		return g_strdup("0 s");
	if (seconds >= 120)
		return with_unit(seconds / 60, "min");
	if (seconds >= 1)
		return with_unit(seconds, "s");
	if (seconds >= 1e-3)
		return with_unit(seconds * 1e3, "ms");
	return seconds >= 1e-6 ? with_unit(seconds * 1e6, "us") : with_unit(seconds * 1e9, "ns");
}

char *text_size(double bytes)
{
	if (bytes >= 1 << 30)
		return with_unit(bytes / (1 << 30), "GiB");
	if (bytes >= 1 << 20)
		return with_unit(bytes / (1 << 20), "MiB");
	return bytes >= 1024 ? with_unit(bytes / 1024, "KiB") : g_strdup_printf("%.0f B", bytes);
}

const char *text_plural(guint64 count)
{
	return count == 1 ? "" : "s";
}

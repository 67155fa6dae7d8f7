#include "optimize/outputs.h"

#include "base/lists.h"

enum {
	// Larger output is compared only if it repeats exactly.
	MAX_TEXT_BYTES = 16 << 20,
	// More varying words than this, and over a quarter of all, make it likely that the rest agree by chance.
	FEW_WORDS = 16,
	QUOTED_BYTES = 60,
};

#define SEPARATORS " \t\r\n,;=()[]{}\"'"

static char *as_text(GBytes *bytes)
{
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);
	if (size > MAX_TEXT_BYTES || (size && memchr(data, '\0', size)))
		return NULL;
	return g_strndup(size ? data : "", size);
}

static Strings *split(GBytes *bytes, const char *separators)
{
	g_autofree char *text = as_text(bytes);
	Strings *pieces = text ? strings_new() : NULL;
	char *rest = text;
	for (const char *piece; (piece = strsep(&rest, separators));)
		if (*piece)
			strings_add(pieces, piece);
	return pieces;
}

static bool same_lines(GBytes *a, GBytes *b)
{
	g_autoptr(Strings) first = split(a, "\n");
	g_autoptr(Strings) second = split(b, "\n");
	if (!first || !second)
		return false;
	strings_sort(first);
	strings_sort(second);
	return g_strv_equal(strings_strv(first), strings_strv(second));
}

// The words of the first sample, with "" for each that varies; or NULL if too little repeats.
static Strings *steady_words(const GPtrArray *samples)
{
	g_autoptr(Strings) steady = split(samples->pdata[0], SEPARATORS);
	guint varying = 0;
	FOR_EACH(GBytes, sample, samples) {
		g_autoptr(Strings) words = split(sample, SEPARATORS);
		if (!steady || !words || words->len != steady->len)
			return NULL;
		for (guint i = 0; i < words->len; i++) {
			char *word = steady->pdata[i];
			if (*word && !g_str_equal(word, words->pdata[i])) {
				*word = '\0';
				varying++;
			}
		}
	}
	return varying < steady->len && (varying <= FEW_WORDS || 4 * varying <= steady->len) ? g_steal_pointer(&steady)
											     : NULL;
}

Repeatability outputs_repeatability(const GPtrArray *samples)
{
	bool exact = true;
	FOR_EACH(GBytes, sample, samples)
		exact = exact && g_bytes_equal(sample, samples->pdata[0]);
	if (exact)
		return REPEATS_EXACTLY;
	bool reordered = true;
	FOR_EACH(GBytes, sample, samples)
		reordered = reordered && same_lines(sample, samples->pdata[0]);
	if (reordered)
		return REPEATS_IN_ANY_ORDER;
	g_autoptr(Strings) steady = steady_words(samples);
	return steady ? REPEATS_MOSTLY : REPEATS_NOT;
}

// The part of a line around the byte at @offset.
static char *quote_line(const char *text, size_t offset)
{
	size_t start = offset;
	while (start > 0 && text[start - 1] != '\n' && offset - start < QUOTED_BYTES / 2)
		start--;
	g_autofree char *line = g_strndup(text + start, MIN(strcspn(text + start, "\n"), QUOTED_BYTES));
	g_autofree char *escaped = g_strescape(line, "\"");
	return text[start] ? g_strdup_printf("'%s'", escaped) : g_strdup("nothing");
}

static char *first_difference(GBytes *expected, GBytes *output)
{
	size_t common = MIN(g_bytes_get_size(expected), g_bytes_get_size(output));
	const char *a = g_bytes_get_data(expected, NULL);
	const char *b = g_bytes_get_data(output, NULL);
	size_t offset = 0;
	size_t line = 1;
	while (offset < common && a[offset] == b[offset])
		line += a[offset++] == '\n';
	g_autofree char *expected_text = as_text(expected);
	g_autofree char *output_text = as_text(output);
	if (!expected_text || !output_text)
		return g_strdup_printf("from byte %zu on", offset);
	g_autofree char *was = quote_line(expected_text, offset);
	g_autofree char *is = quote_line(output_text, offset);
	return g_strdup_printf("line %zu has %s, not %s", line, is, was);
}

// A faster program may print a varying time in another unit.
static bool is_unit_of_varying_number(const Strings *steady, guint index)
{
	return index > 0 && *(const char *)steady->pdata[index - 1] == '\0' &&
	       g_strv_contains(STRV("ns", "us", "µs", "ms", "s"), steady->pdata[index]);
}

static char *word_difference(const GPtrArray *samples, GBytes *output)
{
	g_autoptr(Strings) steady = steady_words(samples);
	g_autoptr(Strings) words = split(output, SEPARATORS);
	if (!words || words->len != steady->len)
		return g_strdup_printf("it has %u words, not %u", words ? words->len : 0, steady->len);
	for (guint i = 0; i < steady->len; i++) {
		const char *expected = steady->pdata[i];
		if (*expected && !g_str_equal(expected, words->pdata[i]) && !is_unit_of_varying_number(steady, i))
			return g_strdup_printf("word %u is '%.*s', not '%.*s'", i + 1, QUOTED_BYTES,
					       (const char *)words->pdata[i], QUOTED_BYTES, expected);
	}
	return NULL;
}

char *outputs_difference(const GPtrArray *samples, GBytes *output)
{
	GBytes *expected = samples->pdata[0];
	if (g_bytes_equal(expected, output))
		return NULL;
	switch (outputs_repeatability(samples)) {
	case REPEATS_EXACTLY:
		return first_difference(expected, output);
	case REPEATS_IN_ANY_ORDER:
		return same_lines(expected, output) ? NULL : g_strdup("its lines are not the same, in any order");
	case REPEATS_MOSTLY:
		return word_difference(samples, output);
	default:
		return NULL;
	}
}

#include "base/lists.h"

#include <stdlib.h>

enum {
	SUMMARY_ITEMS = 8,
};

Strings *strings_new(void)
{
	return g_ptr_array_new_null_terminated(1, g_free, TRUE);
}

Strings *strings_from(const char *const *strv)
{
	Strings *strings = strings_new();
	strings_add_all(strings, strv);
	return strings;
}

Strings *strings_copy(const Strings *strings)
{
	return strings_from(strings_strv(strings));
}

void strings_add(Strings *strings, const char *text)
{
	g_ptr_array_add(strings, g_strdup(text));
}

void strings_addf(Strings *strings, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_ptr_array_add(strings, g_strdup_vprintf(format, arguments));
	va_end(arguments);
}

void strings_add_all(Strings *strings, const char *const *strv)
{
	for (; strv && *strv; strv++)
		strings_add(strings, *strv);
}

void strings_add_once(Strings *strings, const char *text)
{
	if (!strings_contain(strings, text))
		strings_add(strings, text);
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(Strings *strings)
{
	g_ptr_array_sort(strings, compare_strings);
}

bool strings_contain(const Strings *strings, const char *text)
{
	return g_strv_contains(strings_strv(strings), text);
}

bool strings_have_prefix(const Strings *strings, const char *prefix)
{
	FOR_EACH_STRING(text, strings)
		if (g_str_has_prefix(text, prefix))
			return true;
	return false;
}

const char *const *strings_strv(const Strings *strings)
{
	static const char *const empty[] = { NULL };
	return strings->len ? (const char *const *)strings->pdata : empty;
}

char *strings_join(const Strings *strings, const char *separator)
{
	return g_strjoinv(separator, (char **)strings_strv(strings));
}

char *strings_summary(const Strings *strings)
{
	GString *summary = g_string_new(NULL);
	for (guint i = 0; i < MIN(strings->len, SUMMARY_ITEMS); i++)
		g_string_append_printf(summary, "%s%s", i ? ", " : "", (const char *)strings->pdata[i]);
	if (strings->len > SUMMARY_ITEMS)
		g_string_append_printf(summary, " and %u more", strings->len - SUMMARY_ITEMS);
	return g_string_free(summary, FALSE);
}

void array_keep_first(GArray *array, guint count, GCompareFunc compare)
{
	size_t size = g_array_get_element_size(array);
	size_t kept = 0;
	bool has_cut = false;
	for (size_t i = 0; count > 0 && i < array->len; i++) {
		if (has_cut && compare(array->data + i * size, array->data + (count - 1) * size) >= 0)
			continue;
		memmove(array->data + kept++ * size, array->data + i * size, size);
		if (kept == 2 * (size_t)count) {
			qsort(array->data, kept, size, compare);
			kept = count;
			has_cut = true;
		}
	}
	g_array_set_size(array, (guint)kept);
	g_array_sort(array, compare);
	g_array_set_size(array, MIN(array->len, count));
}

GHashTable *string_set_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

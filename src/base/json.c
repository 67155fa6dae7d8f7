#include "base/json.h"

#include "base/files.h"
#include "base/text.h"

#include <math.h>

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	return json_string(valid);
}

json_t *json_finite(double number)
{
	return isfinite(number) ? json_real(number) : json_null();
}

json_t *json_count(guint64 count)
{
	return count <= G_MAXINT64 ? json_integer((json_int_t)count) : json_real((double)count);
}

json_t *json_from_strings(const Strings *strings)
{
	json_t *array = json_array();
	FOR_EACH_STRING(text, strings)
		json_array_append_new(array, json_text(text));
	return array;
}

bool json_to_strings(const json_t *array, Strings *strings)
{
	for (size_t i = 0; i < json_array_size(array); i++) {
		const char *text = json_string_value(json_array_get(array, i));
		if (!text)
			return false;
		strings_add(strings, text);
	}
	return !array || json_is_array(array);
}

const char *json_get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

json_t *json_read(const char *path, GError **error)
{
	g_autofree char *text = text_read(path, error);
	if (!text)
		return NULL;
	json_error_t problem;
	json_t *value = json_loads(text, 0, &problem);
	if (!value)
		fail(error, REHONE_ERROR_INPUT, "%s:%d: not valid JSON: %s", path_for_user(path), problem.line,
		     problem.text);
	return value;
}

static int append_chunk(const char *chunk, size_t size, void *text)
{
	g_string_append_len(text, chunk, (gssize)size);
	return 0;
}

char *json_render(const json_t *value)
{
	GString *text = g_string_new(NULL);
	json_dump_callback(value, append_chunk, text, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
	g_string_append_c(text, '\n');
	return g_string_free(text, FALSE);
}

bool json_write(const json_t *value, const char *path, GError **error)
{
	g_autofree char *text = json_render(value);
	return file_write_text(path, text, error);
}

#include "base/fields.h"

#include "base/files.h"

void fields_add(Strings *fields, const char *key, const char *value)
{
	g_ptr_array_add(fields, g_strconcat(key, "=", value, NULL));
}

void fields_add_all(Strings *fields, const char *key, const Strings *values)
{
	FOR_EACH_STRING(value, values)
		fields_add(fields, key, value);
}

const char *field_value(const char *field, const char *key)
{
	size_t length = strlen(key);
	return strncmp(field, key, length) == 0 && field[length] == '=' ? field + length + 1 : NULL;
}

const char *fields_get(const Strings *fields, const char *key)
{
	FOR_EACH_STRING(field, fields)
		if (field_value(field, key))
			return field_value(field, key);
	return NULL;
}

Strings *fields_get_all(const Strings *fields, const char *key)
{
	Strings *values = strings_new();
	FOR_EACH_STRING(field, fields)
		if (field_value(field, key))
			strings_add(values, field_value(field, key));
	return values;
}

void fields_encode(const Strings *fields, GString *encoded)
{
	FOR_EACH_STRING(field, fields)
		g_string_append_len(encoded, field, (gssize)strlen(field) + 1);
}

Strings *fields_read(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	if (!bytes)
		return NULL;
	Strings *fields = strings_new();
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);
	for (size_t at = 0; at < size;) {
		size_t length = strnlen(data + at, size - at);
		g_ptr_array_add(fields, g_strndup(data + at, length));
		at += length + 1;
	}
	return fields;
}

bool fields_write(const Strings *fields, const char *path, GError **error)
{
	g_autoptr(GString) encoded = g_string_new(NULL);
	fields_encode(fields, encoded);
	return file_write(path, encoded->str, encoded->len, error);
}

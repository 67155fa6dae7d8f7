// What jansson lacks: values that are always valid, lists of strings, and files.
#pragma once

#include "base/error.h"
#include "base/lists.h"

#include <jansson.h>

// Null for NULL. Bytes that are not UTF-8 become U+FFFD.
json_t *json_text(const char *text);
// Null for NaN and the infinities.
json_t *json_finite(double number);
// A real above 2^63 - 1, which jansson's integers stop at.
json_t *json_count(guint64 count);
json_t *json_from_strings(const Strings *strings);
// Appends the items of @array. Returns false unless it is absent or holds only strings.
bool json_to_strings(const json_t *array, Strings *strings);
// The string under @key, or NULL.
const char *json_get_text(const json_t *object, const char *key);

json_t *json_read(const char *path, GError **error);
// Indented, with a final line end.
char *json_render(const json_t *value);
bool json_write(const json_t *value, const char *path, GError **error);

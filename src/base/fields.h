// The format of our pipes and working files: KEY=VALUE, then a NUL. In memory, a Strings of KEY=VALUE.
#pragma once

#include "base/error.h"
#include "base/lists.h"

void fields_add(Strings *fields, const char *key, const char *value);
void fields_add_all(Strings *fields, const char *key, const Strings *values);
// The value if @field has @key, else NULL.
const char *field_value(const char *field, const char *key);
// The first value with @key, or NULL.
const char *fields_get(const Strings *fields, const char *key);
Strings *fields_get_all(const Strings *fields, const char *key);

void fields_encode(const Strings *fields, GString *encoded);
Strings *fields_read(const char *path, GError **error);
bool fields_write(const Strings *fields, const char *path, GError **error);

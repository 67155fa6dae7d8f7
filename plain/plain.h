// What the agent and the shim use in place of GLib. Both live briefly, so they keep what they allocate.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// The status with which both say that they, not the program they run, have failed.
#define PLAIN_FAILURE 125

// Prints the message and, if errno is set, its text.
_Noreturn void die(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
void *allocate(size_t size) __attribute__((returns_nonnull));
// Makes room for one more in an array of @count items that has only ever grown this way.
void *grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

// Borrows its strings. Once it has any, `items` is NULL-terminated.
typedef struct {
	const char **items;
	size_t count;
} List;

void list_add(List *list, const char *text);
void list_add_all(List *list, const List *more);

bool equals(const char *a, const char *b);
// What follows @prefix in @text, or NULL if it does not start so.
const char *after(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
// @words is NULL-terminated.
bool is_one_of(const char *text, const char *const *words);
const char *base_name(const char *path);
// Makes a string of @length bytes, which must have room for one more.
void blank_nuls(char *text, size_t length);

// The contents with a NUL added, or NULL. @size may be NULL.
char *read_file(const char *path, size_t *size);

// All our pipes and working files are runs of fields: KEY=VALUE, then a NUL.
void field_write(FILE *stream, const char *key, const char *value);
void field_write_all(FILE *stream, const char *key, const List *values);
// The value if @field has @key, else NULL.
const char *field_value(const char *field, const char *key);
// Returns false if the file cannot be read.
bool fields_read(const char *path, List *fields);

#include "plain/plain.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void die(const char *pattern, ...)
{
	int cause = errno;
	va_list arguments;
	va_start(arguments, pattern);
	fputs("rehone: ", stderr);
	vfprintf(stderr, pattern, arguments);
	va_end(arguments);
	fprintf(stderr, "%s%s\n", cause ? ": " : "", cause ? strerror(cause) : "");
	exit(PLAIN_FAILURE);
}

static void *or_die(void *memory)
{
	if (!memory)
		die("out of memory");
	return memory;
}

char *format(const char *pattern, ...)
{
	char *text;
	va_list arguments;
	va_start(arguments, pattern);
	int length = vasprintf(&text, pattern, arguments);
	va_end(arguments);
	return or_die(length < 0 ? NULL : text);
}

void *allocate(size_t size)
{
	return or_die(calloc(1, size ? size : 1));
}

void *grow(void *items, size_t count, size_t size)
{
	bool full = (count & (count - 1)) == 0;
	// The spare item lets a list end in NULL.
	return full ? or_die(realloc(items, (2 * count + 2) * size)) : items;
}

void list_add(List *list, const char *text)
{
	list->items = grow(list->items, list->count, sizeof *list->items);
	list->items[list->count++] = text;
	list->items[list->count] = NULL;
}

void list_add_all(List *list, const List *more)
{
	for (size_t i = 0; i < more->count; i++)
		list_add(list, more->items[i]);
}

bool equals(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

const char *after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);
	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);
	return length >= strlen(suffix) && equals(text + length - strlen(suffix), suffix);
}

bool is_one_of(const char *text, const char *const *words)
{
	while (*words && !equals(text, *words))
		words++;
	return *words != NULL;
}

const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

void blank_nuls(char *text, size_t length)
{
	for (char *nul = text; (nul = memchr(nul, '\0', length - (size_t)(nul - text)));)
		*nul = ' ';
	text[length] = '\0';
}

char *read_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	// Files in /proc claim to be empty, so the size is only a first guess.
	struct stat status;
	size_t capacity = 4096 + (fstat(fd, &status) == 0 ? (size_t)status.st_size : 0);
	size_t length = 0;
	char *data = or_die(malloc(capacity));
	ssize_t count;
	while ((count = read(fd, data + length, capacity - length - 1)) > 0) {
		length += (size_t)count;
		if (length + 1 == capacity)
			data = or_die(realloc(data, capacity *= 2));
	}
	close(fd);
	if (count < 0) {
		free(data);
		return NULL;
	}
	data[length] = '\0';
	if (size)
		*size = length;
	return data;
}

void field_write(FILE *stream, const char *key, const char *value)
{
	fprintf(stream, "%s=%s%c", key, value, '\0');
}

void field_write_all(FILE *stream, const char *key, const List *values)
{
	for (size_t i = 0; i < values->count; i++)
		field_write(stream, key, values->items[i]);
}

const char *field_value(const char *field, const char *key)
{
	const char *rest = after(field, key);
	return rest && *rest == '=' ? rest + 1 : NULL;
}

bool fields_read(const char *path, List *fields)
{
	size_t size;
	const char *data = read_file(path, &size);
	for (const char *field = data; data && field < data + size; field += strlen(field) + 1)
		list_add(fields, field);
	return data != NULL;
}

// Loops over GLib's arrays, and lists of strings that double as an argv.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Declares `Type *item` for each element of a GPtrArray that holds no NULL. @array is evaluated on every turn.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name.
#define FOR_EACH(Type, item, array)                                                                                    \
	for (Type *item = NULL, **item##_at = (Type **)(array)->pdata;                                                 \
	     item##_at && item##_at < (Type **)(array)->pdata + (array)->len && (item = *item##_at); item##_at++)
// NOLINTEND(bugprone-macro-parentheses)
#define FOR_EACH_STRING(item, strings) FOR_EACH(const char, item, strings)

// The initialiser of a NULL-terminated array of strings, as an expression.
#define STRV(...) ((const char *const[]){ __VA_ARGS__, NULL })

// Owns its strings and is always NULL-terminated.
typedef GPtrArray Strings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Strings, g_ptr_array_unref)

Strings *strings_new(void);
// @strv may be NULL.
Strings *strings_from(const char *const *strv);
Strings *strings_copy(const Strings *strings);
void strings_add(Strings *strings, const char *text);
void strings_addf(Strings *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
void strings_add_all(Strings *strings, const char *const *strv);
// Adds @text unless it is there already.
void strings_add_once(Strings *strings, const char *text);
void strings_sort(Strings *strings);
bool strings_contain(const Strings *strings, const char *text);
bool strings_have_prefix(const Strings *strings, const char *prefix);
const char *const *strings_strv(const Strings *strings);
char *strings_join(const Strings *strings, const char *separator);
// The first few, for a message: "a, b, c and 4 more".
char *strings_summary(const Strings *strings);

// Leaves the @count elements that come first, sorted. For a few of many, it takes one pass.
void array_keep_first(GArray *array, guint count, GCompareFunc compare);

// A set that owns its strings.
GHashTable *string_set_new(void);

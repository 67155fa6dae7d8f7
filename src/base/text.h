// Text that people type and read.
#pragma once

#include "base/error.h"
#include "base/lists.h"

// The contents of a text file without its byte order mark. A file with NUL bytes is refused.
char *text_read(const char *path, GError **error);
char *text_from_bytes(GBytes *bytes, const char *path, GError **error);
// The same without a copy, and so without a final NUL.
GBytes *text_map(const char *path, GError **error);
// Cuts the next line out of *@rest, in place and without its line end. Returns NULL at the end.
char *text_next_line(char **rest);
// The last lines of a command's output as valid UTF-8, each indented for quoting in a message.
char *text_quote_tail(const char *output, size_t size);
char *text_quote_file_tail(const char *path);
char *text_replace(const char *text, const char *old, const char *new);
// The candidate that takes the fewest edits to reach from @word.
const char *text_nearest(const char *word, const char *const *candidates);
// Reads "90", "1.5s", "200ms", "30m" or "2h". @what names the setting in the error.
bool text_parse_seconds(const char *text, const char *what, double *seconds, GError **error);
// Reads "2%", or "2" for the same, as 0.02.
bool text_parse_percent(const char *text, const char *what, double *fraction, GError **error);
// A pattern for the agent, which has POSIX patterns. Those lack the commonest of Perl's classes, \d.
char *text_posix_pattern(const char *pattern);
char *text_hex(const guint8 *bytes, size_t size);
// Many times as fast as printf.
void text_append_number(GString *text, guint64 number);
char *text_duration(double seconds);
char *text_size(double bytes);
// "" or "s".
const char *text_plural(guint64 count);

// Writing HTML.
#pragma once

#include <glib.h>

// Each argument is escaped, and made valid UTF-8.
void html_append(GString *html, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The start of a page that needs no other file, up to its body.
GString *html_start(const char *title);

// The dumps of Chromium's instrumented builds: a decimal offset into the code on each line, and the process type,
// the time and the phase in the file's name.
#pragma once

#include "order/trace.h"

// The symbol from which the offsets count. Without it, they count from the start of .text.
#define CHROMIUM_START_OF_TEXT "linker_script_start_of_text"
// Chromium finds its ordered code between these at run time.
#define CHROMIUM_FIRST_ANCHOR "dummy_function_start_of_ordered_text"
#define CHROMIUM_LAST_ANCHOR "dummy_function_end_of_ordered_text"

// Adds a trace for each run: the dumps that were written within half a minute of one another.
bool chromium_import_directory(const char *directory, GPtrArray *traces, GError **error);
bool chromium_import_file(char *text, const char *path, GPtrArray *traces, GError **error);

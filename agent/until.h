// Looks for a line in a program's output, as that arrives.
#pragma once

#include <stdbool.h>

// Starts afresh. Returns false if @pattern is not an extended regular expression.
bool until_begin(const char *pattern);
// Returns whether a line matches, or the start of one, as a prompt would. Colours are ignored.
bool until_feed(const char *output);

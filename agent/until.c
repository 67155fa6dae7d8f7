#include "agent/until.h"

#include <regex.h>
#include <stddef.h>

enum {
	// The rest of a longer line is not looked at.
	LINE_BYTES = 4096,
	ESCAPE = 0x1b,
};

static regex_t compiled;
static bool has_compiled;
static char line[LINE_BYTES + 1];
static size_t line_length;
static bool in_escape;

bool until_begin(const char *pattern)
{
	line_length = 0;
	in_escape = false;
	if (has_compiled)
		regfree(&compiled);
	has_compiled = regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) == 0;
	return has_compiled;
}

static bool line_matches(int flags)
{
	line[line_length] = '\0';
	return regexec(&compiled, line, 0, NULL, flags) == 0;
}

bool until_feed(const char *output)
{
	for (; *output; output++) {
		if (*output == '\n') {
			if (line_matches(0))
				return true;
			line_length = 0;
			in_escape = false;
		} else if (in_escape || *output == ESCAPE) {
			// A sequence such as ESC [ 1 ; 32 m ends at its first letter.
			in_escape = *output < '@' || *output == '[';
		} else if (*output != '\r' && line_length < LINE_BYTES) {
			line[line_length++] = *output;
		}
	}
	return line_length > 0 && line_matches(REG_NOTEOL);
}

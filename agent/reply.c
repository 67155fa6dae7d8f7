#include "agent/reply.h"

#include "plain/plain.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

void reply(const char *key, const char *value)
{
	field_write(stdout, key, value);
}

void reply_ran(const Run *run)
{
	fputs(REPLY_RAN "=", stdout);
	for (size_t i = 0; i < RUN_FIELD_COUNT; i++)
		printf("%" PRIu64 "%c", run->fields[i], i + 1 < RUN_FIELD_COUNT ? ' ' : '\0');
}

bool reply_error(const char *pattern, ...)
{
	int cause = errno;
	va_list arguments;
	va_start(arguments, pattern);
	fputs(REPLY_ERROR "=", stdout);
	vprintf(pattern, arguments);
	va_end(arguments);
	printf("%s%s%c", cause ? ": " : "", cause ? strerror(cause) : "", '\0');
	return false;
}

void reply_flush(void)
{
	fflush(stdout);
}

#include "agent/reply.h"

#include "plain/plain.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

static uint64_t nanoseconds(struct timeval time)
{
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

void run_add_usage(Run *run, const struct rusage *usage)
{
	uint64_t peak = (uint64_t)usage->ru_maxrss * 1024;
	if (peak > run->fields[RUN_PEAK_RSS_BYTES])
		run->fields[RUN_PEAK_RSS_BYTES] = peak;
	run->fields[RUN_USER_NS] += nanoseconds(usage->ru_utime);
	run->fields[RUN_SYSTEM_NS] += nanoseconds(usage->ru_stime);
	run->fields[RUN_MAJOR_FAULTS] += (uint64_t)usage->ru_majflt;
	run->fields[RUN_MINOR_FAULTS] += (uint64_t)usage->ru_minflt;
	run->fields[RUN_READ_BYTES] += (uint64_t)usage->ru_inblock * 512;
	run->fields[RUN_CONTEXT_SWITCHES] += (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw);
}

static bool silent;

void reply_silence(void)
{
	silent = true;
}

void reply(const char *key, const char *value)
{
	if (!silent)
		field_write(stdout, key, value);
}

void reply_once(const char *key, const char *value)
{
	static List said;
	if (said.count == 0 || !is_one_of(value, said.items)) {
		list_add(&said, value);
		reply(key, value);
	}
}

void reply_ran(const Run *run)
{
	fputs(REPLY_RAN "=", stdout);
	for (size_t i = 0; i < RUN_FIELD_COUNT; i++)
		printf("%" PRIu64 "%c", run->fields[i], i + 1 < RUN_FIELD_COUNT ? ' ' : '\0');
}

bool reply_error(const char *pattern, ...)
{
	if (silent)
		return false;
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

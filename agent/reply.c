#include "agent/reply.h"

#include "agent/wire.h"
#include "plain/plain.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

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

void reply_bytes(const char *key, const char *value, size_t size)
{
	static char encoded[2 * 4096];
	if (silent)
		return;
	printf("%s=", key);
	for (size_t done = 0, part; done < size; done += part) {
		part = size - done < sizeof encoded / 2 ? size - done : sizeof encoded / 2;
		fwrite(encoded, 1, wire_encode(value + done, part, encoded), stdout);
	}
	putchar('\0');
}

void reply(const char *key, const char *value)
{
	reply_bytes(key, value, strlen(value));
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
	int cause = errno;
	char message[8192];
	va_list arguments;
	va_start(arguments, pattern);
	vsnprintf(message, sizeof message, pattern, arguments);
	va_end(arguments);
	char *whole = format("%s%s%s", message, cause ? ": " : "", cause ? strerror(cause) : "");
	reply(REPLY_ERROR, whole);
	free(whole);
	return false;
}

void reply_flush(void)
{
	fflush(stdout);
}

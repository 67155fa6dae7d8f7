#include "pgo/format.h"

#include <md5.h>

TemporalTrace *temporal_trace_new(guint64 weight)
{
	TemporalTrace *trace = g_new(TemporalTrace, 1);
	*trace = (TemporalTrace){ weight, g_array_new(FALSE, FALSE, sizeof(guint64)) };
	return trace;
}

void temporal_trace_free(TemporalTrace *trace)
{
	g_array_unref(trace->functions);
	g_free(trace);
}

// GChecksum allocates for each sum, and takes twice as long.
guint64 name_hash(const char *name, size_t length)
{
	MD5_CTX md5;
	guint64 digest[2];
	MD5Init(&md5);
	MD5Update(&md5, (const guint8 *)name, length);
	MD5Final((guint8 *)digest, &md5);
	return GUINT64_FROM_LE(digest[0]);
}

char *flags_describe(guint64 flags)
{
	static const struct {
		guint64 flag;
		const char *name;
	} names[] = {
		{ FLAG_ENTRY_FIRST, "entry first" },
		{ FLAG_LOOP_ENTRIES, "loop entries" },
		{ FLAG_BYTE_COVERAGE, "byte coverage" },
		{ FLAG_ENTRY_ONLY, "function entries only" },
		{ FLAG_CONTEXT_SENSITIVE, "context-sensitive" },
		{ FLAG_TEMPORAL, "temporal" },
	};
	GString *text = g_string_new(flags & FLAG_IR ? "IR" : "front-end");
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (flags & names[i].flag)
			g_string_append_printf(text, ", %s", names[i].name);
	return g_string_free(text, FALSE);
}

bool flags_check(guint64 flags, const char *path, GError **error)
{
	if (flags & FLAG_MEMPROF)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s holds a memprof profile, which rehone does not handle. Use llvm-profdata", path);
	if (flags & FLAG_CORRELATED)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s is a correlated profile: its names are in the binary, which rehone does not read. Use "
			    "llvm-profdata, "
			    "or build without -profile-correlate",
			    path);
	return !(flags & ~FLAGS_KNOWN) ||
	       fail(error, REHONE_ERROR_INPUT,
		    "%s has flags from a newer LLVM, %#" G_GINT64_MODIFIER "x. Upgrade rehone", path,
		    flags & ~FLAGS_KNOWN);
}

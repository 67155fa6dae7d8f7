// What one run did with one binary, by name, so that it outlives the build. Order files and other tools' traces
// are read into the same form.
#pragma once

#include "base/lists.h"
#include "target/tracing.h"

// A function that was called, or data that was read.
typedef struct {
	const char *name; // NULL if only the address is known.
	const char *source; // The file of a local symbol, or NULL.
	guint64 address;
	const char *process; // Its type. Interned.
	guint phase;
} Mention;

typedef struct {
	char *origin; // For messages.
	char *binary; // Its name, or NULL if the format does not say.
	char *build_id; // Either may be NULL.
	char *code_hash;
	bool addresses_from_text; // They are offsets from the start of the code, and cannot be checked against a build.
	GArray *mentions; // Mention, in the order of first use.
	GArray *touched; // Extent of read-only data.
	double weight;
	GStringChunk *strings;
} Trace;

Trace *trace_new(const char *origin);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)
// An array that owns its Traces.
GPtrArray *traces_new(void);

// Copies the mention's name and source. A NULL process is "".
void trace_add(Trace *trace, Mention mention);

// Our own format, which docs/order.md gives. A file has a trace for each binary, and @text must start so.
#define TRACE_MAGIC "rehone-trace\t"
bool traces_parse(char *text, const char *path, GPtrArray *traces, GError **error);
bool traces_save(const GPtrArray *traces, const char *path, GError **error);

#include "order/trace.h"

#include "base/files.h"
#include "base/text.h"

enum {
	TRACE_FORMAT = 1,
	MAX_FIELDS = 4,
	MAX_PHASE = 1,
};

Trace *trace_new(const char *origin)
{
	Trace *trace = g_new0(Trace, 1);
	trace->origin = g_strdup(origin);
	trace->mentions = g_array_new(FALSE, FALSE, sizeof(Mention));
	trace->touched = g_array_new(FALSE, FALSE, sizeof(Extent));
	trace->weight = 1;
	trace->strings = g_string_chunk_new(1 << 14);
	return trace;
}

void trace_free(Trace *trace)
{
	g_free(trace->origin);
	g_free(trace->binary);
	g_free(trace->build_id);
	g_free(trace->code_hash);
	g_array_unref(trace->mentions);
	g_array_unref(trace->touched);
	g_string_chunk_free(trace->strings);
	g_free(trace);
}

GPtrArray *traces_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
}

void trace_add(Trace *trace, Mention mention)
{
	mention.name = mention.name ? g_string_chunk_insert(trace->strings, mention.name) : NULL;
	mention.source =
		mention.source && *mention.source ? g_string_chunk_insert_const(trace->strings, mention.source) : NULL;
	mention.process = g_intern_string(mention.process ? mention.process : "");
	g_array_append_val(trace->mentions, mention);
}

typedef struct {
	const char *path;
	GPtrArray *traces;
	Trace *current;
	Mention context; // The process and the phase.
	bool ended;
} Parser;

static char *unless_empty(const char *text)
{
	return *text ? g_strdup(text) : NULL;
}

static bool parse_line(Parser *parser, char *line)
{
	const char *fields[MAX_FIELDS];
	for (size_t i = 0; i < MAX_FIELDS; i++)
		fields[i] = line ? strsep(&line, "\t") : "";
	guint64 number = g_ascii_strtoull(fields[1], NULL, 16);
	if (g_str_equal(fields[0], "binary")) {
		g_ptr_array_add(parser->traces, parser->current = trace_new(parser->path));
		parser->current->binary = g_strdup(fields[1]);
		parser->current->build_id = unless_empty(fields[2]);
		parser->current->code_hash = unless_empty(fields[3]);
	} else if (g_str_equal(fields[0], "phase") && number <= MAX_PHASE) {
		parser->context = (Mention){ .phase = (guint)number, .process = fields[2] };
	} else if (parser->current && *fields[2] && g_strv_contains(STRV("call", "read"), fields[0])) {
		trace_add(parser->current,
			  (Mention){ fields[2], fields[3], number, parser->context.process, parser->context.phase });
	} else if (parser->current && g_str_equal(fields[0], "touched")) {
		g_array_append_val(parser->current->touched,
				   ((Extent){ number, g_ascii_strtoull(fields[2], NULL, 16) }));
	} else {
		return g_str_equal(fields[0], "end") ? parser->ended = true : !*fields[0];
	}
	return true;
}

bool traces_parse(char *text, const char *path, GPtrArray *traces, GError **error)
{
	if (g_ascii_strtoull(text_next_line(&text) + strlen(TRACE_MAGIC), NULL, 10) > TRACE_FORMAT)
		return fail(error, REHONE_ERROR_INPUT, "%s is a trace from a later rehone. Upgrade to read it", path);
	Parser parser = { .path = path, .traces = traces };
	guint number = 2;
	for (char *line; (line = text_next_line(&text)); number++)
		if (!parse_line(&parser, g_strchomp(line)))
			return fail(error, REHONE_ERROR_INPUT, "%s:%u: not a line of a trace. Record it again", path,
				    number);
	return parser.ended || fail(error, REHONE_ERROR_INPUT, "%s is cut short. Record it again", path);
}

static void append_trace(GString *text, const Trace *trace)
{
	g_autofree char *name = g_strdelimit(g_strdup(trace->binary), "\t\r\n", ' ');
	g_string_append_printf(text, "binary\t%s\t%s\t%s\n", name, trace->build_id ? trace->build_id : "",
			       trace->code_hash);
	const Mention *previous = NULL;
	for (guint i = 0; i < trace->mentions->len; i++) {
		const Mention *mention = &g_array_index(trace->mentions, Mention, i);
		if (!previous || mention->process != previous->process || mention->phase != previous->phase)
			g_string_append_printf(text, "phase\t%u\t%s\n", mention->phase, mention->process);
		// Data belongs to no one process.
		g_string_append_printf(text, "%s\t%" G_GINT64_MODIFIER "x\t%s%s%s\n",
				       *mention->process ? "call" : "read", mention->address, mention->name,
				       mention->source ? "\t" : "", mention->source ? mention->source : "");
		previous = mention;
	}
	for (guint i = 0; i < trace->touched->len; i++) {
		const Extent *extent = &g_array_index(trace->touched, Extent, i);
		g_string_append_printf(text, "touched\t%" G_GINT64_MODIFIER "x\t%" G_GINT64_MODIFIER "x\n",
				       extent->address, extent->size);
	}
}

bool traces_save(const GPtrArray *traces, const char *path, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_string_printf(text, TRACE_MAGIC "%d\n", TRACE_FORMAT);
	FOR_EACH(const Trace, trace, traces)
		append_trace(text, trace);
	g_string_append(text, "end\n");
	return file_write_text(path, text->str, error);
}

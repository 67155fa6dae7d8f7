#include "pgo/text.h"

#include "base/text.h"
#include "pgo/values.h"

const TextFlag text_flags[] = {
	{ ":csir", FLAG_IR | FLAG_CONTEXT_SENSITIVE },
	{ ":ir", FLAG_IR },
	{ ":entry_first", FLAG_ENTRY_FIRST },
	{ ":instrument_loop_entries", FLAG_LOOP_ENTRIES },
	{ ":single_byte_coverage", FLAG_BYTE_COVERAGE },
	{ ":fe", 0 },
	{ ":not_entry_first", 0 },
	{ NULL, 0 },
};

typedef struct {
	Batch *batch;
	char *rest;
	const char *end;
	char *line; // The next that is neither blank nor a comment; NULL at the end.
	guint number;
	GError **error;
} Reader;

static void advance(Reader *reader)
{
	do {
		reader->line = text_next_line(&reader->rest);
		reader->number++;
	} while (reader->line && (g_strstrip(reader->line)[0] == '#' || reader->line[0] == '\0'));
}

static bool fail_expected(const Reader *reader, const char *what)
{
	if (!reader->line)
		return fail(reader->error, REHONE_ERROR_INPUT, "%s is cut short: it ends where %s should be",
			    reader->batch->path, what);
	g_autofree char *found = g_utf8_make_valid(reader->line, (gssize)strnlen(reader->line, 60));
	return fail(reader->error, REHONE_ERROR_INPUT, "%s:%u: expected %s of an LLVM profile in text form, not '%s'",
		    reader->batch->path, reader->number, what, found);
}

static bool parse_number(const char *text, guint64 *number)
{
	bool hex = text && text[0] == '0' && g_ascii_tolower(text[1]) == 'x';
	return text && g_ascii_string_to_unsigned(text + (hex ? 2 : 0), hex ? 16 : 10, 0, G_MAXUINT64, number, NULL);
}

static bool read_number(Reader *reader, const char *what, guint64 *number)
{
	if (!parse_number(reader->line, number))
		return fail_expected(reader, what);
	advance(reader);
	return true;
}

// Of things that take a line each, and so cannot be more than the bytes that are left.
static bool read_count(Reader *reader, const char *what, guint32 *count)
{
	guint64 number;
	if (!parse_number(reader->line, &number) || number > MIN((guint64)(reader->end - reader->rest), G_MAXUINT32))
		return fail_expected(reader, what);
	*count = (guint32)number;
	advance(reader);
	return true;
}

static bool read_trace(Reader *reader)
{
	guint64 weight;
	if (!read_number(reader, "the weight of a trace", &weight))
		return false;
	if (!reader->line)
		return fail_expected(reader, "a trace");
	TemporalTrace *trace = temporal_trace_new(weight);
	g_ptr_array_add(reader->batch->traces, trace);
	char *rest = reader->line;
	for (char *name; (name = strsep(&rest, ","));) {
		if (*g_strstrip(name)) {
			g_array_append_val(trace->functions, (guint64){ name_hash(name, strlen(name)) });
			strings_add(reader->batch->target_names, name);
		}
	}
	advance(reader);
	return true;
}

static bool read_traces(Reader *reader)
{
	guint32 count = 0;
	advance(reader);
	reader->batch->identity.flags |= FLAG_TEMPORAL;
	bool read = read_count(reader, "the number of traces", &count) &&
		    read_number(reader, "the number of traces seen", &reader->batch->traces_seen);
	for (; read && count > 0; count--)
		read = read_trace(reader);
	return read;
}

static bool read_flags(Reader *reader)
{
	Identity *identity = &reader->batch->identity;
	*identity = (Identity){ .form = FORM_TEXT, .unmarked = !reader->line || reader->line[0] != ':' };
	while (reader->line && reader->line[0] == ':') {
		if (g_ascii_strcasecmp(reader->line, TEXT_TRACES) == 0) {
			if (!read_traces(reader))
				return false;
			continue;
		}
		const TextFlag *flag = text_flags;
		while (flag->line && g_ascii_strcasecmp(reader->line, flag->line) != 0)
			flag++;
		if (!flag->line)
			return fail_expected(reader, "a flag such as :ir");
		identity->flags |= flag->flags;
		advance(reader);
	}
	return true;
}

static bool read_bitmap(Reader *reader, Entry *entry)
{
	reader->line = g_strchug(reader->line + 1);
	if (!read_count(reader, "the size of a bitmap", &entry->bitmap_size))
		return false;
	guint8 *bytes = arena_allocate(&reader->batch->arena, entry->bitmap_size);
	entry->bitmap = bytes;
	for (guint32 i = 0; i < entry->bitmap_size; i++) {
		guint64 byte = 0;
		if (!read_number(reader, "a byte of a bitmap", &byte))
			return false;
		bytes[i] = (guint8)byte;
	}
	return true;
}

// TARGET:COUNT, or SIZE:COUNT.
static bool read_value(Reader *reader, ValueCount value)
{
	char *colon = reader->line ? strrchr(reader->line, ':') : NULL;
	if (!colon || !parse_number(colon + 1, &value.count))
		return fail_expected(reader, "a value and its count");
	*colon = '\0';
	if (value.kind == VALUE_MEMORY_SIZE && !parse_number(reader->line, &value.value))
		return fail_expected(reader, "a size");
	if (value.kind != VALUE_MEMORY_SIZE && !g_str_equal(reader->line, TEXT_UNKNOWN_TARGET)) {
		value.value = name_hash(reader->line, strlen(reader->line));
		strings_add(value.kind == VALUE_VTABLE ? reader->batch->vtable_names : reader->batch->target_names,
			    reader->line);
	}
	g_array_append_val(reader->batch->values, value);
	advance(reader);
	return true;
}

static bool read_kind(Reader *reader, Entry *entry)
{
	guint64 kind;
	if (!parse_number(reader->line, &kind) || kind >= VALUE_KIND_COUNT || entry->site_counts[kind] > 0)
		return fail_expected(reader, "a kind of value, from 0 to 2,");
	advance(reader);
	bool read = read_count(reader, "the number of sites", &entry->site_counts[kind]);
	for (guint32 site = 0; read && site < entry->site_counts[kind]; site++) {
		guint32 count = 0;
		read = read_count(reader, "the number of values", &count);
		guint first = reader->batch->values->len;
		for (guint32 i = 0; read && i < count; i++)
			read = read_value(reader, (ValueCount){ .site = site, .kind = (guint16)kind });
		if (read && count > 1)
			values_rank_repeats(&g_array_index(reader->batch->values, ValueCount, first),
					    MIN(count, MAX_VALUES_PER_SITE));
		entry->value_count += count;
	}
	return read;
}

static bool read_function(Reader *reader)
{
	Batch *batch = reader->batch;
	Entry *entry = batch_add(batch);
	entry->name = reader->line;
	entry->name_length = (guint32)strlen(entry->name);
	entry->name_hash = name_hash(entry->name, entry->name_length);
	advance(reader);
	if (!read_number(reader, "a function's hash", &entry->structure_hash) ||
	    !read_count(reader, "the number of counters", &entry->counter_count))
		return false;
	guint64 *counters = arena_allocate(&batch->arena, entry->counter_count * sizeof(guint64));
	entry->counters = (const guint8 *)counters;
	for (guint32 i = 0; i < entry->counter_count; i++) {
		if (!read_number(reader, "a counter", &counters[i]))
			return false;
		batch->has_huge_counter |= batch_is_corrupt(batch, counters[i]);
	}
	if (reader->line && reader->line[0] == '$' &&
	    g_ascii_isdigit(reader->line[1 + strspn(reader->line + 1, " ")]) && !read_bitmap(reader, entry))
		return false;
	// A number here, where a name could be, is that of the kinds of value.
	guint64 kinds;
	if (!parse_number(reader->line, &kinds))
		return true;
	bool read = true;
	for (advance(reader); read && kinds > 0; kinds--)
		read = read_kind(reader, entry);
	return read;
}

bool profile_text_read(Batch *batch, char *text, GError **error)
{
	Reader reader = { .batch = batch, .rest = text, .end = text + strlen(text), .error = error };
	advance(&reader);
	bool read = read_flags(&reader);
	while (read && reader.line)
		read = read_function(&reader);
	return read;
}

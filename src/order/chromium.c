#include "order/chromium.h"

#include "base/files.h"
#include "base/text.h"
#include "base/tree.h"

#define RUN_NS G_GUINT64_CONSTANT(30000000000)

typedef struct {
	char *path;
	const char *process;
	guint64 time_ns;
	guint phase;
} Dump;

// Returns false if the name is not that of a dump.
static bool parse_name(const char *path, Dump *dump)
{
	g_autoptr(GRegex) form = g_regex_new("hitmap-(?:(.+)-)?[0-9]+-([0-9]+)\\.txt_([0-9])$", G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	*dump = (Dump){ .process = g_intern_static_string("browser") };
	if (!g_regex_match(form, path_name(path), 0, &match))
		return false;
	g_auto(GStrv) groups = g_match_info_fetch_all(match);
	dump->process = *groups[1] ? g_intern_string(groups[1]) : dump->process;
	dump->time_ns = g_ascii_strtoull(groups[2], NULL, 10);
	dump->phase = groups[3][0] != '0';
	return true;
}

static bool add_offsets(Trace *trace, char *text, const char *path, const Dump *dump, GError **error)
{
	trace->addresses_from_text = true;
	guint number = 1;
	for (char *line; (line = text_next_line(&text)); number++) {
		guint64 offset;
		if (!*g_strstrip(line))
			continue;
		if (!g_ascii_string_to_unsigned(line, 10, 0, G_MAXUINT32, &offset, NULL))
			return fail(error, REHONE_ERROR_INPUT, "%s:%u: '%.40s' is not a decimal offset", path, number,
				    line);
		trace_add(trace, (Mention){ .address = offset, .process = dump->process, .phase = dump->phase });
	}
	return true;
}

bool chromium_import_file(char *text, const char *path, GPtrArray *traces, GError **error)
{
	Dump dump;
	parse_name(path, &dump);
	g_ptr_array_add(traces, trace_new(path));
	return add_offsets(traces->pdata[traces->len - 1], text, path, &dump, error);
}

static int compare_dumps(const void *a, const void *b)
{
	const Dump *x = a;
	const Dump *y = b;
	return x->time_ns != y->time_ns ? (x->time_ns > y->time_ns) - (x->time_ns < y->time_ns)
					: (int)x->phase - (int)y->phase;
}

static void dump_clear(void *dump)
{
	g_free(((Dump *)dump)->path);
}

bool chromium_import_directory(const char *directory, GPtrArray *traces, GError **error)
{
	g_autoptr(GArray) dumps = g_array_new(FALSE, FALSE, sizeof(Dump));
	g_array_set_clear_func(dumps, dump_clear);
	// Depending on its version, adb puts them one level down.
	g_autoptr(Strings) names = tree_files(directory);
	FOR_EACH_STRING(name, names) {
		Dump dump;
		if (parse_name(name, &dump)) {
			dump.path = g_build_filename(directory, name, NULL);
			g_array_append_val(dumps, dump);
		}
	}
	if (dumps->len == 0)
		return fail(error, REHONE_ERROR_INPUT, "%s has no dumps named like profile-hitmap-PID-TIME.txt_0",
			    directory);
	g_array_sort(dumps, compare_dumps);

	for (guint i = 0, run_start = 0; i < dumps->len; i++) {
		const Dump *dump = &g_array_index(dumps, Dump, i);
		if (i == 0 || dump->time_ns - g_array_index(dumps, Dump, (run_start + i - 1) / 2).time_ns > RUN_NS) {
			g_ptr_array_add(traces, trace_new(directory));
			run_start = i;
		}
		g_autofree char *text = text_read(dump->path, error);
		if (!text || !add_offsets(traces->pdata[traces->len - 1], text, dump->path, dump, error))
			return false;
	}
	return true;
}

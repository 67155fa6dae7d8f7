#include "target/tracing.h"

#include "base/fields.h"
#include "base/files.h"
#include "base/text.h"

typedef struct {
	Binary *symbols;
	GArray *sites; // Function, one for each breakpoint.
	GArray *hits; // Indices into `sites`, with repeats.
} TracedBinary;

struct Tracing {
	char *plan_path;
	char *events_path;
	Strings *plan;
	GPtrArray *binaries;
	GArray *lives;
	Strings *files;
};

static void traced_binary_free(void *pointer)
{
	TracedBinary *binary = pointer;
	binary_free(binary->symbols);
	g_array_unref(binary->sites);
	g_array_unref(binary->hits);
	g_free(binary);
}

Tracing *tracing_new(const char *directory)
{
	Tracing *tracing = g_new0(Tracing, 1);
	tracing->plan_path = g_build_filename(directory, "trace-plan", NULL);
	tracing->events_path = g_build_filename(directory, "trace-events", NULL);
	tracing->plan = strings_new();
	tracing->files = strings_new();
	tracing->binaries = g_ptr_array_new_with_free_func(traced_binary_free);
	tracing->lives = g_array_new(FALSE, TRUE, sizeof(Life));
	return tracing;
}

void tracing_free(Tracing *tracing)
{
	g_free(tracing->plan_path);
	g_free(tracing->events_path);
	g_ptr_array_unref(tracing->plan);
	g_ptr_array_unref(tracing->files);
	g_ptr_array_unref(tracing->binaries);
	g_array_unref(tracing->lives);
	g_free(tracing);
}

bool tracing_add_binary(Tracing *tracing, const char *path, const char *symbols, const char *const *only,
			GError **error)
{
	g_autoptr(Binary) image = binary_open(path, error);
	Binary *symbol_file = image ? binary_open(symbols, error) : NULL;
	if (!symbol_file)
		return false;
	TracedBinary *traced = g_new(TracedBinary, 1);
	*traced = (TracedBinary){ symbol_file, g_array_new(FALSE, FALSE, sizeof(Function)),
				  g_array_new(FALSE, FALSE, sizeof(guint)) };
	g_ptr_array_add(tracing->binaries, traced);

	g_autoptr(GArray) functions = symbols_functions(symbol_file);
	g_autoptr(GString) offsets = g_string_new(NULL);
	guint64 previous = 0;
	for (guint i = 0; i < functions->len; i++) {
		const Function *function = &g_array_index(functions, Function, i);
		guint64 offset;
		if ((only && !g_strv_contains(only, function->name)) ||
		    !binary_file_offset(image, function->address, &offset) || offset <= previous)
			continue;
		g_string_append_printf(offsets, "%" G_GINT64_MODIFIER "x ", offset);
		g_array_append_val(traced->sites, *function);
		previous = offset;
	}
	fields_add(tracing->plan, PLAN_IMAGE, path);
	fields_add(tracing->plan, PLAN_SITES, offsets->str);
	// A few chosen functions are not worth a stop at every change of the signal mask.
	if (!only)
		fields_add(tracing->plan, PLAN_GUARD_SIGNALS, "");
	return true;
}

const Strings *tracing_list_files(Tracing *tracing)
{
	fields_add(tracing->plan, PLAN_LIST_FILES, "");
	return tracing->files;
}

bool tracing_covers_all(const Tracing *tracing)
{
	FOR_EACH(const TracedBinary, binary, tracing->binaries)
		if (binary->sites->len == 0)
			return false;
	return true;
}

static bool read_event(Tracing *tracing, char *line)
{
	char kind = line[0];
	if (kind == EVENT_FILE && strchr(line, '/'))
		strings_add_once(tracing->files, strchr(line, '/'));
	guint64 numbers[3];
	line += kind != '\0';
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		numbers[i] = g_ascii_strtoull(line, &line, 10);
	if (kind == EVENT_LIFE)
		g_array_set_size(tracing->lives, tracing->lives->len + 1);
	if (numbers[0] >= tracing->lives->len)
		return false;

	Life *life = &g_array_index(tracing->lives, Life, numbers[0]);
	if (kind == EVENT_HIT) {
		TracedBinary *binary =
			numbers[1] < tracing->binaries->len ? tracing->binaries->pdata[numbers[1]] : NULL;
		if (!binary || numbers[2] >= binary->sites->len)
			return false;
		g_array_append_val(binary->hits, (guint){ (guint)numbers[2] });
		life->hit = true;
	} else if (kind == EVENT_MAPPED) {
		life->mapped = true;
	} else if (kind == EVENT_EXIT || kind == EVENT_EXEC) {
		life->end = kind == EVENT_EXIT ? LIFE_EXITED : LIFE_REPLACED;
		life->cpu_ns = numbers[1];
		life->wait_status = (int)numbers[2];
	}
	return true;
}

bool tracing_run(Tracing *tracing, Target *target, Job *job, Run *run, GError **error)
{
	g_array_set_size(tracing->lives, 0);
	if (!fields_write(tracing->plan, tracing->plan_path, error)) {
		job_free(job);
		return false;
	}
	job_wrap(job, STRV(target_agent(target), AGENT_TRACE, tracing->plan_path, tracing->events_path));
	g_autofree char *events = target_run(target, job, run, error) ? text_read(tracing->events_path, error) : NULL;
	if (!events)
		return false;
	char *rest = events;
	for (char *line; (line = text_next_line(&rest));)
		if (!read_event(tracing, line))
			return fail(error, REHONE_ERROR_FAILED, "%s is damaged at '%s'",
				    path_for_user(tracing->events_path), line);
	return true;
}

const GArray *tracing_lives(const Tracing *tracing)
{
	return tracing->lives;
}

Strings *tracing_first_calls(const Tracing *tracing, guint binary)
{
	const TracedBinary *traced = tracing->binaries->pdata[binary];
	Strings *names = strings_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < traced->hits->len; i++) {
		const char *name = g_array_index(traced->sites, Function, g_array_index(traced->hits, guint, i)).name;
		if (g_hash_table_add(seen, (char *)name))
			strings_add(names, name);
	}
	return names;
}

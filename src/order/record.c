#include "order/record.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/tree.h"
#include "elf/debug_file.h"
#include "order/touched.h"

static void mention_symbol(Trace *trace, const Symbol *symbol, const char *process, guint phase)
{
	trace_add(trace, (Mention){ symbol->name, symbol->source, symbol->address, process, phase });
}

// Each type of process mentions a function once in each phase. Returns the functions.
static Units *add_calls(Trace *trace, const Tracing *tracing, const Activity *activity, const Program *program)
{
	Units *called = units_new();
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	for (guint i = 0; i < activity->calls->len; i++) {
		const FirstCall *call = &g_array_index(activity->calls, FirstCall, i);
		const char *type = g_array_index(tracing_lives(tracing), Life, call->life).type;
		const char *process = *type ? type : "-";
		guint unit = program_unit_at(program, call->address);
		guint64 key = ((guint64)g_quark_from_string(process) << 33 | (guint64)call->phase << 32) + unit;
		if (unit == NO_UNIT || program_unit(program, unit)->kind != UNIT_CODE ||
		    !g_hash_table_add(seen, g_memdup2(&key, sizeof key)))
			continue;
		mention_symbol(trace, program_symbol(program, program_unit(program, unit), 0), process, call->phase);
		units_add(called, unit);
	}
	return called;
}

Trace *record_trace(const Tracing *tracing, guint index, const Program *program)
{
	const Activity *activity = tracing_activity(tracing, index);
	Trace *trace = trace_new(program->binary->path);
	trace->binary = g_strdup(path_name(program->binary->path));
	trace->build_id = binary_build_id(program->binary);
	trace->code_hash = binary_code_hash(program->binary);
	g_autoptr(Units) called = add_calls(trace, tracing, activity, program);
	if (activity->touched->len == 0)
		return trace;

	g_array_append_vals(trace->touched, activity->touched->data, activity->touched->len);
	touched_settle(trace->touched);
	g_autoptr(References) references = references_find(program);
	g_autoptr(Units) read = touched_units(program, references, called, trace->touched);
	for (guint i = 0; i < read->len; i++) {
		const Unit *unit = program_unit(program, units_at(read, i));
		if (unit->symbol_count > 0)
			mention_symbol(trace, program_symbol(program, unit, 0), NULL, 0);
	}
	return trace;
}

// Each binary takes the first of the symbol files that is its own.
static Program *open_program(const char *path, char **symbol_files, bool only_binary, GError **error)
{
	for (char **symbols = symbol_files; symbols && *symbols; symbols++) {
		bool decisive = only_binary && !symbols[1];
		Program *program = program_open(path, *symbols, NULL, decisive ? error : NULL);
		if (program || decisive)
			return program;
	}
	return program_open(path, NULL, NULL, error);
}

static GPtrArray *open_programs(const RecordOptions *options, GError **error)
{
	g_autofree char *own = options->binaries ? NULL : g_find_program_in_path(options->command[0]);
	if (!options->binaries && !own) {
		fail(error, REHONE_ERROR_INPUT, "%s: command not found", options->command[0]);
		return NULL;
	}
	g_autoptr(Strings) paths = strings_from(own ? STRV(own) : (const char *const *)options->binaries);
	g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func((GDestroyNotify)program_free);
	FOR_EACH_STRING(path, paths) {
		Program *program = open_program(path, options->symbol_files, paths->len == 1, error);
		if (!program)
			return NULL;
		g_ptr_array_add(programs, program);
	}
	return g_steal_pointer(&programs);
}

static bool mark_phase_at(Tracing *tracing, const GPtrArray *programs, const char *name, GError **error)
{
	bool found = false;
	for (guint p = 0; p < programs->len; p++) {
		const GArray *symbols = ((const Program *)programs->pdata[p])->symbols;
		for (guint i = 0; i < symbols->len; i++) {
			const Symbol *symbol = &g_array_index(symbols, Symbol, i);
			if (symbol->function && g_str_equal(symbol->name, name)) {
				tracing_mark_phase_at(tracing, p, symbol->address);
				found = true;
			}
		}
	}
	return found || fail(error, REHONE_ERROR_INPUT,
			     "--phase-at-function: no binary has a function %s. Give its name as nm does", name);
}

static bool plan(Tracing *tracing, const RecordOptions *options, const GPtrArray *programs, GError **error)
{
	FOR_EACH(const Program, program, programs)
		tracing_add_binary(tracing, program->binary, program->symbols, NULL, !options->no_data);
	tracing_set(tracing, PLAN_AWAIT_ALL, "");
	g_autofree char *pattern = options->phase_output ? text_posix_pattern(options->phase_output) : NULL;
	g_autofree char *signal = g_strdup_printf("%d", options->phase_signal);
	if (pattern)
		tracing_set(tracing, PLAN_PHASE_OUTPUT, pattern);
	if (options->phase_signal)
		tracing_set(tracing, PLAN_PHASE_SIGNAL, signal);
	return !options->phase_function || mark_phase_at(tracing, programs, options->phase_function, error);
}

// Standard output is the command's, so the summary goes with the progress.
static void summarise(const Trace *trace, json_t *binaries)
{
	g_autoptr(GHashTable) functions = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(Strings) processes = strings_new();
	guint variables = 0;
	for (guint i = 0; i < trace->mentions->len; i++) {
		Mention *mention = &g_array_index(trace->mentions, Mention, i);
		variables += !*mention->process;
		if (*mention->process) {
			g_hash_table_add(functions, &mention->address);
			strings_add_once(processes, mention->process);
		}
	}
	guint count = g_hash_table_size(functions);
	progress_say("rehone: traced %u function%s and %u constant%s in %s", count, text_plural(count), variables,
		     text_plural(variables), trace->binary);
	json_array_append_new(binaries, json_pack("{s:o, s:o, s:i, s:i, s:o}", "binary", json_text(trace->origin),
						  "build_id", json_text(trace->build_id), "functions", count,
						  "constants", variables, "processes", json_from_strings(processes)));
}

static bool save(const Tracing *tracing, const RecordOptions *options, const GPtrArray *programs, Report *report,
		 GError **error)
{
	g_autoptr(GPtrArray) traces = traces_new();
	g_autoptr(Strings) unused = strings_new();
	json_t *binaries = json_array();
	json_object_set_new(report->json, "binaries", binaries);
	for (guint i = 0; i < programs->len; i++) {
		g_autoptr(Trace) trace = record_trace(tracing, i, programs->pdata[i]);
		if (trace->mentions->len == 0) {
			strings_add(unused, trace->origin);
			continue;
		}
		summarise(trace, binaries);
		g_ptr_array_add(traces, g_steal_pointer(&trace));
	}
	if (traces->len > 0 && !traces_save(traces, options->output, error))
		return false;
	g_autofree char *names = strings_summary(unused);
	if (unused->len > 0)
		return fail(error, REHONE_ERROR_FAILED,
			    "the command called no function of %s. Does it run another copy?", names);
	bool marked = options->phase_output || options->phase_function || options->phase_signal;
	return !marked || tracing_reached_second_phase(tracing) ||
	       fail(error, REHONE_ERROR_FAILED, "the second phase never started, so all of %s is start-up",
		    options->output);
}

static bool run_traced(Tracing *tracing, Target *target, const RecordOptions *options, int *wait_status, GError **error)
{
	if (options->app.package) {
		Job *job = app_job(target, &options->app, options->apk, APP_EXERCISED, "the app", error);
		return job && tracing_run(tracing, target, job, NULL, error);
	}
	Job *job = job_new_words(options->command);
	for (char **path = options->pushed; path && *path; path++)
		job_push(job, *path);
	return tracing_run_in_front(tracing, target, job, wait_status, error);
}

static bool pull_dumps(Target *target, const RecordOptions *options, GError **error)
{
	if (file_exists(options->output))
		return fail(error, REHONE_ERROR_INPUT, "%s exists. Name a new directory for the dumps",
			    options->output);
	Job *job = app_job(target, &options->app, options->apk, APP_EXERCISED, "the app", error);
	if (job)
		app_collect(target, job, options->dumps, options->output);
	if (!job || !target_run(target, job, NULL, error))
		return false;
	g_autoptr(Strings) names = tree_files(options->output);
	if (names->len > 0)
		progress_say("rehone: pulled %u dump%s into %s", names->len, text_plural(names->len), options->output);
	return names->len > 0 ||
	       (tree_remove(options->output, error) &&
		fail(error, REHONE_ERROR_FAILED,
		     "the app wrote nothing to %s. Is it instrumented, and --wait long enough?", options->dumps));
}

bool record_run(const RecordOptions *options, Report *report, int *wait_status, GError **error)
{
	*wait_status = 0;
	g_autoptr(GPtrArray) programs = options->dumps ? g_ptr_array_new() : open_programs(options, error);
	g_autoptr(Target) target = programs ? target_open_only(&options->target, error) : NULL;
	if (target && options->dumps)
		return pull_dumps(target, options, error);
	g_autofree char *directory = target ? g_dir_make_tmp("rehone-XXXXXX", error) : NULL;
	if (!directory)
		return false;
	g_autoptr(Tracing) tracing = tracing_new(directory);
	bool traced =
		plan(tracing, options, programs, error) && run_traced(tracing, target, options, wait_status, error);
	tree_remove(directory, NULL);
	return traced && save(tracing, options, programs, report, error);
}

#include "pgo/output.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/shell.h"
#include "base/text.h"
#include "pgo/gcov.h"
#include "pgo/indexed.h"
#include "pgo/text.h"
#include "pgo/version.h"

enum {
	WARNINGS_SHOWN = 20,
};

static void report_left_out(Report *report, const char *key, const char *what, const Strings *items, bool each)
{
	json_object_set_new(report->json, key, json_from_strings(items));
	g_autofree char *summary = strings_summary(items);
	if (items->len > 0 && !each)
		progress_warn("left out %u %s%s: %s", items->len, what, text_plural(items->len), summary);
	for (guint i = 0; each && i < MIN(items->len, WARNINGS_SHOWN); i++)
		progress_warn("left out a %s: %s", what, (const char *)items->pdata[i]);
	if (each && items->len > WARNINGS_SHOWN)
		progress_warn("and %u more, which --json lists", items->len - WARNINGS_SHOWN);
}

static void report_merge(const OutputOptions *options, const Merge *merge, unsigned version, Report *report)
{
	report_left_out(report, "bad_files", "bad file", merge->bad_files, true);
	report_left_out(report, "bad_functions", "bad function", merge->bad_functions, true);
	report_left_out(report, "empty_files", "empty file", merge->empty_files, false);
	report_left_out(report, "other_files", "unrelated file", merge->other_files, false);
	guint files = 0;
	for (guint i = 0; i < merge->files->len; i++)
		files += g_array_index(merge->files, Merged, i).name != NULL;
	guint functions = merge->profile->records->len;
	g_autofree char *kind = flags_describe(merge->profile->flags);
	g_autofree char *form = version ? g_strdup_printf("indexed version %u", version) : g_strdup("text");
	json_object_update_new(report->json,
			       json_pack("{s:i, s:i, s:o, s:s, s:o}", "files", files, "functions", functions,
					 "total_count", json_count(profile_total(merge->profile)), "kind", kind,
					 "indexed_version", version ? json_integer(version) : json_null()));
	report_line(report, "%s: %u function%s from %u file%s (%s; %s)", options->path, functions,
		    text_plural(functions), files, text_plural(files), kind, form);
}

static void cut_traces(Profile *profile, guint length)
{
	FOR_EACH(TemporalTrace, trace, profile->traces)
		g_array_set_size(trace->functions, MIN(trace->functions->len, length));
	if (length == 0) {
		g_ptr_array_set_size(profile->traces, 0);
		profile->flags &= ~FLAG_TEMPORAL;
	}
}

static void warn_of_losses(const Profile *profile, unsigned version)
{
	g_autoptr(Strings) losses = version ? version_losses(profile, version) : strings_new();
	g_autofree char *list = strings_join(losses, ", ");
	if (losses->len > 0)
		progress_warn("indexed version %u has no room for the inputs' %s", version, list);
	if (!version && (profile->flags & FLAG_ENTRY_ONLY))
		progress_warn("the text form cannot say that only function entries were counted");
}

static bool merge_llvm(const OutputOptions *options, const Strings *compiler, Report *report, GBytes **printed,
		       GError **error)
{
	unsigned version = options->text ? 0 : (unsigned)options->version;
	if (!options->text && options->compiler && !version_for_compiler(strings_strv(compiler), &version, error))
		return false;
	g_autoptr(Merge) merge = merge_inputs(options->inputs, &options->merge, error);
	if (!merge)
		return false;
	if (options->trace_length >= 0)
		cut_traces(merge->profile, (guint)options->trace_length);
	if (!options->text && !version && !version_for_inputs(merge, &version, error))
		return false;
	if (options->sparse)
		profile_drop_unrun(merge->profile);
	warn_of_losses(merge->profile, version);

	g_autoptr(GBytes) bytes = version ? indexed_write(merge->profile, version) : profile_text_write(merge->profile);
	if (g_str_equal(options->path, "-"))
		*printed = g_bytes_ref(bytes);
	else if (!file_write(options->path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error))
		return false;
	report_merge(options, merge, version, report);
	return true;
}

static bool merge_gcc(const OutputOptions *options, const Strings *command, Report *report, GError **error)
{
	if (options->text || options->version || options->sparse || g_str_equal(options->path, "-"))
		return fail(error, REHONE_ERROR_INPUT,
			    "GCC's profiles merge into a directory, and take no --text, --sparse or --indexed-version");
	g_autoptr(Compiler) compiler = compiler_identify(strings_strv(command), error);
	if (!compiler || !gcov_merge(compiler, options->inputs, options->path, error))
		return false;
	json_object_update_new(report->json, json_pack("{s:i, s:s}", "files", options->inputs->len, "kind", "GCC"));
	report_line(report, "%s: the profiles of %u director%s (%s)", options->path, options->inputs->len,
		    options->inputs->len == 1 ? "y" : "ies", compiler->version);
	return true;
}

bool output_merge(const OutputOptions *options, Report *report, GBytes **printed, GError **error)
{
	g_autoptr(Strings) of_gcc = strings_new();
	g_autoptr(Strings) others = strings_new();
	for (guint i = 0; i < options->inputs->len; i++) {
		const char *path = g_array_index(options->inputs, Input, i).path;
		strings_add(gcov_is_profile_directory(path) ? of_gcc : others, path);
	}
	if (of_gcc->len > 0 && others->len > 0)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s holds GCC's profiles, and %s does not. Merge each kind apart",
			    (const char *)of_gcc->pdata[0], (const char *)others->pdata[0]);
	g_autoptr(Strings) compiler = shell_program_argv(options->compiler ? options->compiler : "gcc");
	return of_gcc->len > 0 ? merge_gcc(options, compiler, report, error)
			       : merge_llvm(options, compiler, report, printed, error);
}

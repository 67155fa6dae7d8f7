#include "optimize/saved.h"

#include "base/tree.h"
#include "order/import.h"

#define RAW_PROFILES "pgo"
#define TRACES "order"
#define MARKS "marks"

static char *place_of(const char *directory, const char *kind, const char *name)
{
	g_autofree char *escaped = g_uri_escape_string(name, NULL, TRUE);
	return g_strdup_printf("%s/%s/%s%s", directory, kind, escaped[0] == '.' ? "_" : "", escaped);
}

static char *trace_path(const char *directory, const char *binary, const Workload *workload)
{
	g_autofree char *name = g_strdup_printf("%s.%s.trace", binary, workload->name);
	return place_of(directory, TRACES, name);
}

static bool copy_files(const char *from, const char *to, GError **error)
{
	g_autoptr(Strings) names = tree_files(from);
	FOR_EACH_STRING(name, names) {
		g_autofree char *source = g_build_filename(from, name, NULL);
		g_autofree char *destination = g_build_filename(to, name, NULL);
		if (!file_copy(source, destination, error))
			return false;
	}
	return true;
}

bool saved_begin(const Loop *loop, GError **error)
{
	const char *directory = loop->project->save_directory;
	g_autoptr(Strings) names = directory ? directory_names(directory) : strings_new();
	return names->len == 0 ||
	       fail(error, REHONE_ERROR_INPUT,
		    "--profile-save-dir: %s is not empty, and would mix two runs. Remove it, or name another",
		    directory);
}

bool saved_add_raw_profiles(const Loop *loop, const Workload *workload, const char *directory, GError **error)
{
	const char *root = loop->project->save_directory;
	g_autofree char *place = root ? place_of(root, RAW_PROFILES, workload->name) : NULL;
	return !root || copy_files(directory, place, error);
}

bool saved_add_traces(const Loop *loop, const char *binary, const GPtrArray *traces, GError **error)
{
	for (guint i = 0; loop->project->save_directory && i < traces->len; i++) {
		g_autofree char *path =
			trace_path(loop->project->save_directory, binary, loop->project->train->pdata[i]);
		g_autoptr(GPtrArray) one = g_ptr_array_new();
		g_ptr_array_add(one, traces->pdata[i]);
		if (((const Trace *)traces->pdata[i])->mentions->len > 0 && !traces_save(one, path, error))
			return false;
	}
	return true;
}

bool saved_add_mark(const Loop *loop, const char *mark, GError **error)
{
	const char *root = loop->project->save_directory;
	g_autofree char *path = root ? place_of(root, MARKS, mark) : NULL;
	return !root || file_write_text(path, "", error);
}

bool saved_get_raw_profiles(const Loop *loop, const Workload *workload, const char *directory, GError **error)
{
	const char *root = loop->project->pregenerated;
	g_autofree char *place = place_of(root, RAW_PROFILES, workload->name);
	g_autofree char *all = g_path_get_dirname(place);
	if (!file_exists(place))
		return fail(error, file_exists(all) ? REHONE_ERROR_INPUT : REHONE_ERROR_CHECK,
			    "there are no raw profiles of workload %s in %s", workload->name, place);
	return copy_files(place, directory, error);
}

bool saved_get_traces(const Loop *loop, const char *binary, const Program *program, GPtrArray *traces, GError **error)
{
	FOR_EACH(const Workload, workload, loop->project->train) {
		g_autofree char *path = trace_path(loop->project->pregenerated, binary, workload);
		g_autofree char *input = g_strdup_printf("%g,%s", workload->weight, path);
		if (file_exists(path) && !import_traces(input, program, traces, error))
			return false;
	}
	return traces->len > 0 || fail(error, REHONE_ERROR_CHECK, "there is no trace of %s in %s/" TRACES, binary,
				       loop->project->pregenerated);
}

bool saved_has_mark(const Loop *loop, const char *mark)
{
	g_autofree char *path = place_of(loop->project->pregenerated, MARKS, mark);
	return file_exists(path);
}

#include "order/import.h"

#include "base/files.h"
#include "base/text.h"
#include "elf/debug_file.h"
#include "order/chromium.h"
#include "order/order_file.h"
#include "pgo/input.h"

// A local function is FILE;NAME, or FILE:NAME from an older LLVM.
static void add_profile_name(Trace *trace, const char *name)
{
	const char *separator = strrchr(name, ';') ? strrchr(name, ';') : strrchr(name, ':');
	g_autofree char *file = separator ? g_strndup(name, (size_t)(separator - name)) : NULL;
	trace_add(trace,
		  (Mention){ .name = separator ? separator + 1 : name, .source = file ? path_name(file) : NULL });
}

static bool import_temporal(GBytes *bytes, const char *path, GPtrArray *traces, GError **error)
{
	g_autoptr(Profile) profile = input_read_profile(bytes, path, error);
	if (!profile)
		return false;
	if (profile->traces->len == 0)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s is an LLVM profile without traces. Instrument with -ftemporal-profile", path);
	FOR_EACH(const TemporalTrace, temporal, profile->traces) {
		Trace *trace = trace_new(path);
		trace->weight = (double)MAX(temporal->weight, 1);
		g_ptr_array_add(traces, trace);
		for (guint i = 0; i < temporal->functions->len; i++) {
			const char *name = profile_name(profile, g_array_index(temporal->functions, guint64, i));
			if (name)
				add_profile_name(trace, name);
		}
	}
	return true;
}

// A library keeps its name from one version to the next, up to the ".so".
static bool has_name_of(const Trace *trace, const Program *program)
{
	const char *name = path_name(program->binary->path);
	const char *suffix = strstr(name, ".so");
	return suffix ? strncmp(trace->binary, name, (size_t)(suffix - name) + strlen(".so")) == 0
		      : g_str_equal(trace->binary, name);
}

static bool import_own(char *text, const char *path, const Program *program, GPtrArray *traces, GError **error)
{
	g_autoptr(GPtrArray) all = traces_new();
	if (!traces_parse(text, path, all, error))
		return false;
	g_autofree char *id = binary_build_id(program->binary);
	g_autoptr(Strings) names = strings_new();
	guint chosen = all->len == 1 ? 0 : G_MAXUINT;
	for (guint i = 0; i < all->len; i++) {
		const Trace *trace = all->pdata[i];
		strings_add(names, trace->binary);
		if ((id && g_strcmp0(trace->build_id, id) == 0) || (chosen == G_MAXUINT && has_name_of(trace, program)))
			chosen = i;
	}
	g_autofree char *summary = strings_summary(names);
	if (chosen == G_MAXUINT)
		return fail(error, REHONE_ERROR_INPUT, "%s has no trace of %s. It has: %s", path,
			    path_name(program->binary->path), summary);
	g_ptr_array_add(traces, g_ptr_array_steal_index(all, chosen));
	return true;
}

static bool import_file(const char *path, const Program *program, GPtrArray *traces, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	if (!bytes)
		return false;
	if (input_is_marked_profile(bytes))
		return import_temporal(bytes, path, traces, error);
	g_autofree char *text = text_from_bytes(bytes, path, error);
	if (!text)
		return false;
	if (g_str_has_prefix(text, TRACE_MAGIC))
		return import_own(text, path, program, traces, error);
	if (g_ascii_isdigit(text[strspn(text, " \t\r\n")]))
		return chromium_import_file(text, path, traces, error);
	g_autoptr(OrderFile) file = order_file_parse(text, path);
	g_ptr_array_add(traces, g_steal_pointer(&file->trace));
	return true;
}

bool import_traces(const char *input, const Program *program, GPtrArray *traces, GError **error)
{
	char *comma;
	double weight = g_ascii_strtod(input, &comma);
	bool weighted = comma != input && *comma == ',' && !file_exists(input);
	if (weighted && !(weight > 0 && weight < 1e15))
		return fail(error, REHONE_ERROR_INPUT, "%s: a weight must be more than 0", input);
	const char *path = weighted ? comma + 1 : input;

	guint first = traces->len;
	if (g_file_test(path, G_FILE_TEST_IS_DIR) ? !chromium_import_directory(path, traces, error)
						  : !import_file(path, program, traces, error))
		return false;
	guint mentions = 0;
	for (guint i = first; i < traces->len; i++) {
		Trace *trace = traces->pdata[i];
		trace->weight *= weighted ? weight : 1;
		mentions += trace->mentions->len;
	}
	return mentions > 0 ||
	       fail(error, REHONE_ERROR_INPUT, "%s lists no functions. Did the traced program run?", path);
}

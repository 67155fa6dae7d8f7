#include "cli/cli.h"
#include "pgo/inspect.h"
#include "pgo/output.h"

enum {
	DEFAULT_TOP = 10,
};

// The options that still have to be read.
typedef struct {
	char **weighted;
	char **lists;
	char *failure_mode;
	int threads;
	int trace_limit;
	gboolean drop_bad_functions;
	gboolean ignored;
	gboolean sample;
	char *correlated;
} Given;

static bool has_long_name(const GOptionEntry *entries, const char *name)
{
	for (; entries->long_name; entries++)
		if (g_str_equal(entries->long_name, name))
			return true;
	return false;
}

// LLVM's options take one dash or two, and may have a value joined to them: -sparse=true, -o=FILE, -j4.
static void respell_llvm_options(Call *call, const GOptionEntry *entries)
{
	g_autoptr(Strings) words = strings_new();
	bool options = true;
	for (char **word = call->arguments; *word; word++) {
		options &= !g_str_equal(*word, "--");
		size_t dashes = options ? MIN(strspn(*word, "-"), 2) : 0;
		g_autofree char *name = g_strndup(*word + dashes, strcspn(*word + dashes, "="));
		const char *value = strchr(*word, '=') ? strchr(*word, '=') + 1 : NULL;
		bool is_flag = g_strv_contains(STRV("sparse", "text", "binary", "instr", "sample"), name);
		if (dashes && is_flag && value && g_strv_contains(STRV("false", "0"), value))
			continue;
		if (dashes && is_flag)
			strings_addf(words, "--%s", name);
		else if (dashes && strlen(name) == 1)
			strings_add_all(words, STRV((char[]){ '-', name[0], '\0' }, value));
		else if (dashes && name[0] == 'j' && g_ascii_isdigit(name[1]))
			strings_add_all(words, STRV("-j", name + 1));
		else
			strings_addf(words, "%s%s",
				     dashes == 1 && (has_long_name(entries, name) || g_str_equal(name, "help")) ? "-"
														: "",
				     *word);
	}
	g_strfreev(call->arguments);
	call->arguments = g_strdupv((char **)strings_strv(words));
}

static bool read_inputs(const Call *call, const Given *given, GArray *inputs, GError **error)
{
	g_autoptr(Strings) paths = cli_operands(call);
	FOR_EACH_STRING(path, paths)
		inputs_add(inputs, g_str_equal(path, "-") ? "/dev/stdin" : path, 1);
	for (char **text = given->weighted; text && *text; text++)
		if (!inputs_add_weighted(inputs, *text, error))
			return false;
	for (char **list = given->lists; list && *list; list++)
		if (!inputs_add_listed(inputs, *list, error))
			return false;
	return inputs->len > 0 ||
	       fail(error, REHONE_ERROR_INPUT, "no profile to merge. Name files, directories or archives");
}

static bool read_options(const Given *given, OutputOptions *options, GError **error)
{
	if (given->sample || given->correlated)
		return fail(error, REHONE_ERROR_INPUT, "rehone does not handle %s profiles. Use llvm-profdata",
			    given->sample ? "sample" : "correlated");
	if (!cli_check_indexed_version(options->version, options->compiler, error))
		return false;
	if (given->threads < 0 || given->trace_limit < 0)
		return fail(error, REHONE_ERROR_INPUT, "a number of threads or of traces cannot be negative");
	// A build that calls us as llvm-profdata may have no way to add an option.
	if (!options->version && !options->compiler)
		options->compiler = (char *)g_getenv("REHONE_PGO_FOR");
	int mode = 0;
	bool known = cli_choose(given->failure_mode, "--failure-mode", STRV("any", "all", "warn"), &mode, error);
	options->merge = (MergeOptions){ (guint)given->threads, mode ? FAIL_IF_ALL : FAIL_IF_ANY,
					 given->drop_bad_functions || mode, (guint)given->trace_limit, NULL };
	return known;
}

static bool run_merge(Call *call, GError **error)
{
	OutputOptions options = { .trace_length = -1 };
	Given given = { .trace_limit = DEFAULT_TRACE_LIMIT };
	const GOptionEntry entries[] = {
		OPTION_TEXT("output", 'o', options.path, "FILE", "The profile to write; - is standard output"),
		OPTION_TEXT("for", 0, options.compiler, "COMPILER",
			    "Write the version that this clang, rustc or NDK reads"),
		OPTION_NUMBER("indexed-version", 0, options.version, "Write this version, from 4 to 13"),
		OPTION_FLAG("text", 0, options.text, "Write the text form"),
		OPTION_FLAG("sparse", 0, options.sparse, "Leave out the functions that never ran"),
		OPTION_LIST("weighted-input", 0, given.weighted, "WEIGHT,INPUT",
			    "An input whose counts are multiplied; may repeat"),
		OPTION_LIST("input-files", 'f', given.lists, "FILE",
			    "A list with an INPUT or a WEIGHT,INPUT on each line"),
		OPTION_NUMBER("num-threads", 'j', given.threads, "One for each core by default"),
		OPTION_TEXT("failure-mode", 0, given.failure_mode, "MODE",
			    "Fail if any file is bad (the default), or only if all are"),
		OPTION_FLAG("drop-bad-functions", 0, given.drop_bad_functions,
			    "Leave out functions whose counters are corrupt or do not fit"),
		OPTION_NUMBER("temporal-profile-trace-reservoir-size", 0, given.trace_limit,
			      "Keep this many traces; 100 by default"),
		OPTION_NUMBER("temporal-profile-max-trace-length", 0, options.trace_length,
			      "Cut each to this many functions"),
		OPTION_HIDDEN("instr", G_OPTION_ARG_NONE, given.ignored),
		OPTION_HIDDEN("binary", G_OPTION_ARG_NONE, given.ignored),
		OPTION_HIDDEN("keep-vtable-symbols", G_OPTION_ARG_NONE, given.ignored),
		OPTION_HIDDEN("sample", G_OPTION_ARG_NONE, given.sample),
		OPTION_HIDDEN("debug-info", G_OPTION_ARG_FILENAME, given.correlated),
		OPTION_HIDDEN("binary-file", G_OPTION_ARG_FILENAME, given.correlated),
		G_OPTION_ENTRY_NULL,
	};
	respell_llvm_options(call, entries);
	g_autoptr(GArray) inputs = inputs_new();
	options.inputs = inputs;
	if (!cli_parse(call, entries, error))
		return false;
	options.path = !options.path && options.text ? "-" : options.path;
	return cli_require(options.path, "-o FILE", error) && read_options(&given, &options, error) &&
	       read_inputs(call, &given, inputs, error) && output_merge(&options, call->report, &call->printed, error);
}

static Strings *parse_inspection(Call *call, guint count, guint *top, GError **error)
{
	int given = DEFAULT_TOP;
	const GOptionEntry entries[] = {
		OPTION_NUMBER("top", 'n', given, "List this many functions; 10 by default"),
		G_OPTION_ENTRY_NULL,
	};
	bool parsed = cli_parse(call, entries, error);
	*top = (guint)MAX(given, 0);
	return parsed ? cli_exact_operands(call, count, error) : NULL;
}

static bool run_show(Call *call, GError **error)
{
	guint top;
	g_autoptr(Strings) paths = parse_inspection(call, 1, &top, error);
	return paths && inspect_show(paths->pdata[0], top, call->report, error);
}

static bool run_overlap(Call *call, GError **error)
{
	guint top;
	g_autoptr(Strings) paths = parse_inspection(call, 2, &top, error);
	return paths && inspect_overlap(paths->pdata[0], paths->pdata[1], top, call->report, error);
}

const Command command_pgo_merge = {
	.name = "pgo merge",
	.operands = "INPUT...",
	.summary = "Merge LLVM profiles of any version, or GCC's, from files, directories and archives",
	.example = "rehone pgo merge --for clang-19 -o app.profdata profiles.zip more/*.profraw",
	.run = run_merge,
};

const Command command_pgo_show = {
	.name = "pgo show",
	.operands = "PROFILE",
	.summary = "Show a profile's totals, hottest functions and call targets",
	.example = "rehone pgo show app.profdata --top 20",
	.run = run_show,
};

const Command command_pgo_overlap = {
	.name = "pgo overlap",
	.operands = "OLD NEW",
	.summary = "Say how alike two profiles are, and which functions moved most",
	.example = "rehone pgo overlap last-month.profdata today.profdata",
	.run = run_overlap,
};

#include "bench/compare.h"
#include "cli/cli.h"

static bool read_sort(const char *text, SortOrder *order, GError **error)
{
	int index = SORT_AS_GIVEN;
	bool known = cli_choose(text, "--sort", STRV("file", "name", "change"), &index, error);
	*order = (SortOrder)index;
	return known;
}

static bool compare_operands(Call *call, CompareOptions *options, GError **error)
{
	g_autoptr(Strings) paths = cli_operands(call);
	if (paths->len == 0)
		return fail(error, REHONE_ERROR_INPUT, "no file to read. Try: rehone compare old.json new.json");
	options->paths = (char **)strings_strv(paths);
	options->wants_json = call->json_path;
	options->wants_csv = call->csv_path;
	options->wants_markdown = call->markdown_path;
	return compare_run(options, call->report, error);
}

static bool run(Call *call, GError **error)
{
	CompareOptions options = { 0 };
	char *sort = NULL;
	char *margin = NULL;
	char *fail_if_slower = NULL;
	const GOptionEntry entries[] = {
		OPTION_TEXT("fail-if-slower", 0, fail_if_slower, "PERCENT",
			    "Exit 1 if a benchmark is this much slower than in OLD"),
		OPTION_TEXT("margin", 0, margin, "PERCENT", "Differences within this are equivalent; 1% by default"),
		OPTION_TEXT("metric", 0, options.metric, "NAME", "What to compare, if not what the file was judged by"),
		OPTION_LIST("filter", 'f', options.filters, "PATTERN",
			    "Only benchmarks that match this glob, or hold this text"),
		OPTION_LIST("exclude", 'F', options.excludes, "PATTERN", "Leave out those that do"),
		OPTION_TEXT("sort", 0, sort, "KEY", "name, or change for the worst first"),
		OPTION_FLAG("significant", 's', options.significant_only, "Show only what is faster or slower"),
		OPTION_EXPORTS(call),
		G_OPTION_ENTRY_NULL,
	};
	return cli_parse(call, entries, error) && read_sort(sort, &options.sort, error) &&
	       cli_read_margins(margin, fail_if_slower, &options.margin, &options.fail_threshold, error) &&
	       compare_operands(call, &options, error);
}

const Command command_compare = {
	.name = "compare",
	.operands = "OLD [NEW...]",
	.summary = "Compare saved results of rehone, hyperfine, Google Benchmark, JMH or art-testing",
	.example = "rehone compare main.json branch.json --fail-if-slower 2% --export-markdown comment.md",
	.run = run,
};

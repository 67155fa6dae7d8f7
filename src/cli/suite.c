#include "art/suite.h"
#include "art/compile_stats.h"
#include "art/dex2oat_log.h"
#include "base/text.h"
#include "cli/cli.h"

// clang-format off
#define OPTION_ART(art) \
	OPTION_LIST("mode", 0, (art).modes, "32|64", "ART's word size. This and the next two may repeat, to compare"), \
	OPTION_LIST("compiler-mode", 0, (art).compiler_modes, "MODE", "speed (the default), speed-profile, jit or interpreter"), \
	OPTION_LIST("android-root", 0, (art).android_roots, "DIRECTORY", "An ART on the target, with bin/ and lib64/")
#define OPTION_PANEL(options, margin) \
	OPTION_NUMBER("iterations", 'i', (options).iterations, "Rounds; 3 by default, or to compare, as many as the verdicts need"), \
	OPTION_TEXT("margin", 0, margin, "PERCENT", "Differences within this are equivalent; 1% by default"), \
	OPTION_TEXT("add-to", 0, (options).outputs.earlier, "FILE", "Keep the results of the other kind that this JSON has"), \
	OPTION_TEXT("output-json", 0, (options).outputs.art_json, "FILE", "Write art-testing's JSON"), \
	OPTION_TEXT("output-csv", 0, (options).outputs.art_csv, "FILE", "Write art-testing's CSV"), \
	OPTION_TEXT("output-pkl", 0, (options).outputs.art_pickle, "FILE", "Write art-testing's pickle"), \
	OPTION_CPUS((options).cpus), OPTION_TARGET((options).target), OPTION_STEADY((options).target)
// clang-format on

static bool read_shared(int iterations, const char *cpus, const char *margin_text, double *margin, GError **error)
{
	return (iterations >= 0 || fail(error, REHONE_ERROR_INPUT, "--iterations cannot be negative")) &&
	       job_check_cpus(cpus, "--cpu", error) &&
	       cli_read_margins(margin_text, NULL, margin, &(double){ 0 }, error);
}

static bool run_suite(Call *call, GError **error)
{
	SuiteOptions options = { 0 };
	char *margin = NULL;
	char *run_time = NULL;
	char *timeout = NULL;
	const GOptionEntry entries[] = {
		OPTION_FLAG("list", 'l', options.list, "List the benchmarks"),
		OPTION_LIST("filter", 'f', options.filters, "GLOB", "Run only these; may repeat"),
		OPTION_LIST("filter-out", 'F', options.excludes, "GLOB", "Leave these out; may repeat"),
		OPTION_LIST("runtime", 0, options.runtimes, "COMMAND",
			    "java or dalvikvm with its flags; may repeat, to compare"),
		OPTION_FLAG("no-calibration", 0, options.no_calibration, "Run each benchmark's main"),
		OPTION_TEXT("run-time", 0, run_time, "TIME", "Calibrate each method to this; 400ms by default"),
		OPTION_TEXT("timeout", 0, timeout, "TIME", "Fail a benchmark whose run takes longer"),
		OPTION_FLAG("norun", 'n', options.no_run, "Build, push and compile, but run nothing"),
		OPTION_FLAG("profile", 0, options.profile, "Record each benchmark once for each hardware event"),
		OPTION_TEXT("single-event", 0, options.single_event, "EVENT", "Record only this one"),
		OPTION_TEXT("simpleperf", 0, options.simpleperf, "FILE", "Record with this simpleperf"),
		OPTION_TEXT("javac", 0, options.tools.javac, "COMMAND", "The Java compiler, with its options"),
		OPTION_TEXT("d8", 0, options.tools.d8, "COMMAND",
			    "The dex compiler; that of PATH or of ANDROID_HOME by default"),
		OPTION_ART(options.art),
		OPTION_TEXT("chroot", 0, options.art.chroot, "DIRECTORY", "Run ART in this chroot on the target"),
		OPTION_TEXT("cpuset", 0, options.cpuset, "NAME", "Run in this cpuset"),
		OPTION_PANEL(options, margin),
		OPTION_TEXT("export-markdown", 0, call->markdown_path, "FILE",
			    "Write the tables as Markdown; - is standard output"),
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(Strings) operands = cli_parse(call, entries, error) ? cli_exact_operands(call, 1, error) : NULL;
	options.directory = operands ? operands->pdata[0] : NULL;
	options.profile |= options.single_event != NULL;
	return operands && read_shared(options.iterations, options.cpus, margin, &options.margin, error) &&
	       text_parse_seconds(run_time ? run_time : "400ms", "--run-time", &options.run_seconds, error) &&
	       (!timeout || text_parse_seconds(timeout, "--timeout", &options.timeout_seconds, error)) &&
	       suite_run(&options, call->report, error);
}

static bool run_compile_stats(Call *call, GError **error)
{
	CompileStatsOptions options = { 0 };
	char *margin = NULL;
	char *log = NULL;
	const GOptionEntry entries[] = {
		OPTION_LIST("command", 0, options.commands, "COMMAND",
			    "A compiler other than dex2oat, with $IN and $OUT; may repeat, to compare"),
		OPTION_FLAG("by-symbol", 0, options.by_symbol, "List the symbols whose size differs most"),
		OPTION_TEXT("from-log", 0, log, "FILE", "Run nothing, but list dex2oat's runs in this log"),
		OPTION_ART(options.art),
		OPTION_PUSH(options.pushed),
		OPTION_PANEL(options, margin),
		OPTION_TEXT("export-markdown", 0, call->markdown_path, "FILE",
			    "Write the tables as Markdown; - is standard output"),
		G_OPTION_ENTRY_NULL,
	};
	if (!cli_parse(call, entries, error))
		return false;
	if (log)
		return cli_refuse_arguments(call, error) && dex2oat_log_report(log, call->report, error);
	if (options.commands && (options.art.modes || options.art.compiler_modes || options.art.android_roots))
		return fail(error, REHONE_ERROR_INPUT,
			    "--mode, --compiler-mode and --android-root are for dex2oat, and do not go with --command");
	g_autoptr(Strings) paths = cli_operands(call);
	options.paths = strings_strv(paths);
	return cli_require(options.paths[0], "an input", error) &&
	       read_shared(options.iterations, options.cpus, margin, &options.margin, error) &&
	       compile_stats_run(&options, call->report, error);
}

const Command command_suite = {
	.name = "suite",
	.operands = "DIRECTORY",
	.summary = "Build and run a suite of Java benchmarks on a JVM or on ART",
	.example = "rehone suite art-testing --target adb -f micro --compiler-mode speed --compiler-mode jit",
	.run = run_suite,
};

const Command command_compile_stats = {
	.name = "compile-stats",
	.operands = "PATH...",
	.summary = "Measure the time, memory and output size of dex2oat or any compiler",
	.example = "rehone compile-stats src --command 'gcc -O2 -c $IN -o $OUT' --command 'clang -O2 -c $IN -o $OUT'",
	.run = run_compile_stats,
};

#include "base/process.h"
#include "base/text.h"
#include "cli/cli.h"
#include "order/generate.h"
#include "order/record.h"
#include "order/verify.h"

#include <signal.h>

// The options that override what is known of this machine. A number that was not given is -1.
typedef struct {
	int page_kib;
	int fault_around_kib;
	int read_ahead_kib;
	char *code_read_ahead;
	TargetOptions target;
} MachineOptions;

#define NO_MACHINE_OPTIONS { -1, -1, -1, NULL, { 0 } }

#define OPTION_MACHINE(given)                                                                                          \
	OPTION_NUMBER("page-size", 0, (given).page_kib,                                                                \
		      "In KiB: 4, 16 or 64. This and the next three are the target's by default"),                     \
		OPTION_NUMBER("fault-around", 0, (given).fault_around_kib, "In KiB"),                                  \
		OPTION_NUMBER("read-ahead", 0, (given).read_ahead_kib, "In KiB"),                                      \
		OPTION_TEXT("code-read-ahead", 0, (given).code_read_ahead, "WAY",                                      \
			    "around a fault or, since Linux 6.17, forward"),                                           \
		OPTION_TARGET((given).target)

#define OPTION_BINARY(options)                                                                                         \
	OPTION_TEXT("binary", 0, (options).binary, "FILE", "The linked program or shared library"),                    \
		OPTION_TEXT("symbols", 0, (options).symbols, "FILE", "Its symbols, if it is stripped")

static bool read_machine(const MachineOptions *given, const char *binary, Machine *machine, GError **error)
{
	*machine = machine_for_file(binary);
	g_autoptr(Target) target = given->target.names ? target_open_only(&given->target, error) : NULL;
	if (given->target.names && (!target || !machine_of_target(target, machine, error)))
		return false;
	int way = machine->code_reads_forward;
	if (!cli_choose(given->code_read_ahead, "--code-read-ahead", STRV("around", "forward"), &way, error))
		return false;
	machine->code_reads_forward = way;
	if (given->page_kib != -1 && given->page_kib != 4 && given->page_kib != 16 && given->page_kib != 64)
		return fail(error, REHONE_ERROR_INPUT, "--page-size is in KiB: 4, 16 or 64");
	if (MIN(given->fault_around_kib, given->read_ahead_kib) < -1 ||
	    MAX(given->fault_around_kib, given->read_ahead_kib) > 65536)
		return fail(error, REHONE_ERROR_INPUT, "--fault-around and --read-ahead are in KiB, from 0 to 65536");
	const int sizes[] = { given->page_kib, given->fault_around_kib, given->read_ahead_kib };
	guint64 *const settings[] = { &machine->page_size, &machine->fault_around, &machine->read_ahead };
	for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
		if (sizes[i] != -1)
			*settings[i] = (guint64)sizes[i] << 10;
	return true;
}

static bool read_signal(const char *name, int *number, GError **error)
{
	const char *bare = name && g_ascii_strncasecmp(name, "SIG", 3) == 0 ? name + 3 : name;
	for (int signal = 1; bare && signal < NSIG; signal++)
		if (sigabbrev_np(signal) && g_ascii_strcasecmp(bare, sigabbrev_np(signal)) == 0)
			*number = signal;
	return !name || (*number && *number != SIGKILL && *number != SIGSTOP && *number != SIGTRAP) ||
	       fail(error, REHONE_ERROR_INPUT, "--phase-at-signal: '%s' will not do. Name one such as USR1", name);
}

static bool run_trace(Call *call, GError **error)
{
	RecordOptions options = { 0 };
	char *signal = NULL;
	const GOptionEntry entries[] = {
		OPTION_LIST("binary", 0, options.binaries, "FILE",
			    "A program or shared library to trace; may repeat. COMMAND's own by default"),
		OPTION_LIST("symbols", 0, options.symbol_files, "FILE",
			    "The symbols of one that is stripped; may repeat"),
		OPTION_TEXT("output", 'o', options.output, "TRACE", "The trace to write"),
		OPTION_FLAG("no-data", 0, options.no_data, "Trace only the functions"),
		OPTION_TEXT("phase-at-output", 0, options.phase_output, "REGEX",
			    "Start-up ends at a line of output that matches"),
		OPTION_TEXT("phase-at-function", 0, options.phase_function, "NAME",
			    "Start-up ends at the first call of this"),
		OPTION_TEXT("phase-at-signal", 0, signal, "SIGNAL",
			    "Start-up ends when the program or rehone gets this"),
		OPTION_TARGET(options.target),
		OPTION_PUSH(options.pushed),
		OPTION_TEXT("app", 0, options.app.package, "PACKAGE", "Trace this app, in place of a command"),
		OPTION_TEXT("apk", 0, options.apk, "FILE", "Install it from here first"),
		OPTION_APP(options.app),
		OPTION_NUMBER("swipes", 0, options.app.swipes, "Swipe up this often after the wait"),
		OPTION_TEXT("dumps", 0, options.dumps, "DIRECTORY",
			    "Pull an instrumented Chromium's own dumps from here, into the directory TRACE"),
		G_OPTION_ENTRY_NULL,
	};
	if (!cli_parse(call, entries, error) || !cli_require(options.output, "-o TRACE", error) ||
	    !read_signal(signal, &options.phase_signal, error))
		return false;
	g_autoptr(Strings) command = cli_operands(call);
	options.command = strings_strv(command);
	int status;
	bool complete = options.app.package
				? app_check(&options.app, error) &&
					  cli_require(options.dumps ? "" : (const void *)options.binaries,
						      "--binary FILE", error)
				: cli_require(options.dumps || options.apk ? NULL : "", "--app PACKAGE", error) &&
					  cli_require(options.command[0], "a command after --", error);
	if (!complete || !record_run(&options, call->report, &status, error))
		return false;
	call->exit_status = process_exit_status(status);
	return true;
}

static bool run_generate(Call *call, GError **error)
{
	GenerateOptions options = { 0 };
	MachineOptions machine = NO_MACHINE_OPTIONS;
	char *strategy = NULL;
	char *format = NULL;
	const GOptionEntry entries[] = {
		OPTION_BINARY(options),
		OPTION_TEXT("output", 'o', options.output, "FILE", "The order to write"),
		OPTION_TEXT("strategy", 0, strategy, "NAME",
			    "cost (the default), first-touch, phased or phased-memory"),
		OPTION_TEXT("format", 0, format, "LINKER",
			    "lld (the default), gold or ld; or list, the short form to commit"),
		OPTION_TEXT("map", 0, options.map, "FILE",
			    "The binary's link map, for its sections and for data without names"),
		OPTION_LIST("objects", 0, options.objects, "PATH",
			    "Its objects, archives or their directory, for the sections; may repeat"),
		OPTION_MACHINE(machine),
		G_OPTION_ENTRY_NULL,
	};
	int chosen_strategy = STRATEGY_COST;
	int linker = LINKER_LLD;
	if (!cli_parse(call, entries, error) || !cli_require(options.binary, "--binary FILE", error) ||
	    !cli_require(options.output, "-o FILE", error) ||
	    !read_machine(&machine, options.binary, &options.machine, error) ||
	    !cli_choose(strategy, "--strategy", STRV("cost", "first-touch", "phased", "phased-memory"),
			&chosen_strategy, error) ||
	    !cli_choose(format, "--format", STRV("ld", "gold", "lld", "list"), &linker, error))
		return false;
	g_autoptr(Strings) inputs = cli_operands(call);
	options.inputs = strings_strv(inputs);
	options.strategy = (Strategy)chosen_strategy;
	options.linker = (Linker)linker;
	return cli_require(options.inputs[0], "a trace", error) && order_generate(&options, call->report, error);
}

static bool run_patch(Call *call, GError **error)
{
	GenerateOptions options = { 0 };
	const GOptionEntry entries[] = {
		OPTION_BINARY(options),
		OPTION_TEXT("output", 'o', options.output, "FILE", "The order to write; may be ORDER itself"),
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(Strings) inputs = cli_parse(call, entries, error) ? cli_exact_operands(call, 1, error) : NULL;
	options.inputs = inputs ? strings_strv(inputs) : NULL;
	return inputs && cli_require(options.binary, "--binary FILE", error) &&
	       cli_require(options.output, "-o FILE", error) && order_patch(&options, call->report, error);
}

static bool run_verify(Call *call, GError **error)
{
	VerifyOptions options = { 0 };
	MachineOptions machine = NO_MACHINE_OPTIONS;
	char *threshold = NULL;
	const GOptionEntry entries[] = {
		OPTION_BINARY(options),
		OPTION_TEXT("threshold", 0, threshold, "PERCENT",
			    "Exit 1 if more of the order is missing or misplaced; 10% by default"),
		OPTION_TEXT("baseline", 0, options.baseline, "FILE", "The binary as it was without the order"),
		OPTION_TEXT("trace", 0, options.trace, "TRACE",
			    "The start to predict, such as one that the order was not made from"),
		OPTION_TEXT("html", 0, options.html, "FILE", "Write the page map as a picture"),
		OPTION_MACHINE(machine),
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(Strings) operands = cli_parse(call, entries, error) ? cli_exact_operands(call, 1, error) : NULL;
	double tolerated;
	if (!operands || !cli_require(options.binary, "--binary FILE", error) ||
	    !read_machine(&machine, options.binary, &options.machine, error) ||
	    !text_parse_percent(threshold ? threshold : "10%", "--threshold", &tolerated, error))
		return false;
	options.order = operands->pdata[0];
	options.least_share = 1 - tolerated;
	return order_verify(&options, call->report, error);
}

const Command command_order_trace = {
	.name = "order trace",
	.operands = "-- COMMAND...",
	.summary = "Record the functions and the data that a program's start uses",
	.example = "rehone order trace --binary app -o app.trace -- ./app input.txt",
	.run = run_trace,
};

const Command command_order_generate = {
	.name = "order generate",
	.operands = "[WEIGHT,]TRACE...",
	.summary = "Turn traces into an order for the linker",
	.example = "rehone order generate --binary app --map app.map -o app.order app.trace",
	.run = run_generate,
};

const Command command_order_patch = {
	.name = "order patch",
	.operands = "ORDER",
	.summary = "Carry an order over to a new build",
	.example = "rehone order patch --binary app -o new.order old.order",
	.run = run_patch,
};

const Command command_order_verify = {
	.name = "order verify",
	.operands = "ORDER",
	.summary = "Check by its addresses that a binary follows an order",
	.example = "rehone order verify --binary app --baseline app.plain app.order",
	.run = run_verify,
};

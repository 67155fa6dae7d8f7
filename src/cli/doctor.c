#include "doctor/doctor.h"
#include "cli/cli.h"

static bool run(Call *call, GError **error)
{
	TargetOptions options = { 0 };
	char *simpleperf = NULL;
	const GOptionEntry entries[] = {
		OPTION_TARGET(options),
		OPTION_TEXT("simpleperf", 0, simpleperf, "FILE", "Try this simpleperf, such as the NDK's"),
		G_OPTION_ENTRY_NULL,
	};
	return cli_parse(call, entries, error) && cli_refuse_arguments(call, error) &&
	       doctor_run(&options, simpleperf, call->report, error);
}

const Command command_doctor = {
	.name = "doctor",
	.summary = "Say what this machine or a target can do, and what will not work there",
	.example = "rehone doctor --target adb",
	.run = run,
};

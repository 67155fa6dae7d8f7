#include "optimize/optimize.h"
#include "cli/settings.h"

static bool run(Call *call, GError **error)
{
	g_auto(Settings) settings = { 0 };
	const GOptionEntry entries[] = {
		SETTINGS_BUILD_ENTRIES(settings),
		{ "binary", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings.binaries,
		  "A program or shared library to optimise; may repeat", "FILE" },
		{ "run", 0, 0, G_OPTION_ARG_FILENAME, &settings.run, "What $BIN is, if not the first binary", "FILE" },
		{ "train", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings.train, "A workload to train on; may repeat",
		  "COMMAND" },
		{ "test", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings.test,
		  "A workload to prove the gain on, never trained on; may repeat", "COMMAND" },
		{ "goal", 0, 0, G_OPTION_ARG_FILENAME, &settings.goal, "speed (the default), startup or memory",
		  "GOAL" },
		{ "stages", 0, 0, G_OPTION_ARG_FILENAME, &settings.stages,
		  "Try only these of pgo, lto and order, on top of the stored others", "A,B" },
		{ "budget", 0, 0, G_OPTION_ARG_FILENAME, &settings.budget,
		  "Start no stage after this long, such as 30m", "TIME" },
		{ "target", 0, 0, G_OPTION_ARG_FILENAME, &settings.target, "Where the workloads run: local", "TARGET" },
		G_OPTION_ENTRY_NULL
	};
	if (!cli_parse(call, entries, error) || !cli_refuse_arguments(call, error))
		return false;
	g_autoptr(Project) project = settings_project(&settings, error);
	return project && optimize_run(project, call->report, error);
}

const Command command_optimize = {
	.name = "optimize",
	.summary = "Build, train, optimise, prove the gain and write profiles/",
	.example = "rehone optimize --build 'make -j2 linux' --binary src/lua \\\n"
		   "      --train '$BIN train.lua' --test '$BIN test.lua'",
	.run = run,
};

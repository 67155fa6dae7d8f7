#include "optimize/optimize.h"
#include "cli/settings.h"

static bool run(Call *call, GError **error)
{
	Settings settings = { 0 };
	const GOptionEntry entries[] = {
		OPTION_BUILD_COMMANDS(settings),
		OPTION_LIST("binary", 0, settings.binaries, "FILE",
			    "A program or shared library to optimise; may repeat"),
		OPTION_TEXT("run", 0, settings.run, "FILE", "What $BIN is, if not the first binary"),
		OPTION_LIST("train", 0, settings.train, "COMMAND", "A workload to train on; may repeat"),
		OPTION_LIST("test", 0, settings.test, "COMMAND",
			    "A workload to prove the gain on, never trained on; may repeat"),
		OPTION_TEXT("goal", 0, settings.goal, "GOAL", "speed (the default), startup or memory"),
		OPTION_TEXT("stages", 0, settings.stages, "A,B",
			    "Try only these of pgo, lto and order, on top of the stored others"),
		OPTION_TEXT("budget", 0, settings.budget, "TIME", "Start no stage after this long, such as 30m"),
		OPTION_TARGET(settings.target),
		OPTION_STEADY(settings.target),
		OPTION_CPUS(settings.cpus),
		OPTION_TEXT("profile-save-dir", 0, settings.save_directory, "DIRECTORY",
			    "Keep the raw profiles and the traces here"),
		OPTION_TEXT("pregenerated-profiles", 0, settings.pregenerated, "DIRECTORY",
			    "Build from those, and run no workload"),
		G_OPTION_ENTRY_NULL,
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

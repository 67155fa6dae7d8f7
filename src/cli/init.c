#include "project/init.h"
#include "cli/cli.h"

static bool run(Call *call, GError **error)
{
	return cli_parse(call, (const GOptionEntry[]){ G_OPTION_ENTRY_NULL }, error) &&
	       cli_refuse_arguments(call, error) && init_write(call->report, error);
}

const Command command_init = {
	.name = "init",
	.summary = "Recognise the build system, and write a first rehone.yml",
	.example = "rehone init",
	.run = run,
};

#include "builder/flags.h"
#include "base/shell.h"
#include "cli/settings.h"

// One set that serves for compiling and for linking.
static Strings *combine(const Flags *flags)
{
	Strings *all = strings_copy(flags->compile);
	FOR_EACH_STRING(flag, flags->link)
		if (!g_str_has_prefix(flag, "-f") || !strings_contain(all, flag))
			strings_add(all, flag);
	if (strstr(flags->toolchain, "-clang-"))
		strings_add(all, "-Wno-unused-command-line-argument");
	return all;
}

static bool run(Call *call, GError **error)
{
	Settings settings = { 0 };
	gboolean compile_only = FALSE;
	gboolean link_only = FALSE;
	char *compiler = NULL;
	char *binary = NULL;
	const GOptionEntry entries[] = {
		OPTION_FLAG("cflags", 0, compile_only, "Only the flags for compiling"),
		OPTION_FLAG("ldflags", 0, link_only, "Only the flags for linking"),
		OPTION_TEXT("compiler", 0, compiler, "COMMAND", "Whose profiles, if several have some; $CC by default"),
		OPTION_TEXT("binary", 0, binary, "FILE", "Whose order, if not the first binary's"),
		OPTION_BUILD_COMMANDS(settings),
		OPTION_BUCKET(settings),
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(Project) project = settings_parse(call, entries, &settings, error);
	g_autoptr(Flags) flags = project ? flags_for(project, compiler, binary, error) : NULL;
	if (!flags)
		return false;

	g_autoptr(Strings) all = combine(flags);
	g_autofree char *line = shell_join(strings_strv(compile_only == link_only ? all
							: compile_only		  ? flags->compile
										  : flags->link));
	report_line(call->report, "%s", line);
	json_object_update_new(call->report->json,
			       json_pack("{s:s, s:o, s:o}", "toolchain", flags->toolchain, "cflags",
					 json_from_strings(flags->compile), "ldflags", json_from_strings(flags->link)));
	return true;
}

const Command command_flags = {
	.name = "flags",
	.summary = "Print the flags of profiles/, for a build run by hand",
	.example = "make CFLAGS=\"-O2 $(rehone flags --cflags)\" LDFLAGS=\"-O2 $(rehone flags --ldflags)\"",
	.run = run,
};

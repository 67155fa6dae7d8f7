#include "cli/cli.h"

#include "base/progress.h"
#include "base/text.h"

static void split_at_dashes(Call *call)
{
	for (char **word = call->arguments; *word; word++) {
		if (g_str_equal(*word, "--")) {
			call->after_dashes = g_strdupv(word + 1);
			for (; *word; word++)
				g_clear_pointer(word, g_free);
			return;
		}
	}
}

static void add_names(Strings *names, const GOptionEntry *entries)
{
	for (; entries->long_name; entries++)
		strings_addf(names, "--%s", entries->long_name);
}

static bool fail_usage(const Call *call, const GOptionEntry *own, const GOptionEntry *shared, const GError *cause,
		       GError **error)
{
	g_autoptr(Strings) names = strings_new();
	add_names(names, own);
	add_names(names, shared);
	const char *word = strrchr(cause->message, ' ');
	g_autofree char *option = word ? g_strndup(word + 1, strcspn(word + 1, "=")) : NULL;
	if (g_error_matches(cause, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION) && option)
		return fail(error, REHONE_ERROR_INPUT, "unknown option %s. Did you mean %s?", option,
			    text_nearest(option, strings_strv(names)));
	return fail(error, REHONE_ERROR_INPUT, "%s. See `rehone %s --help`", cause->message, call->command->name);
}

bool cli_parse(Call *call, const GOptionEntry *entries, GError **error)
{
	gboolean verbose = FALSE;
	const GOptionEntry shared[] = { { "json", 0, 0, G_OPTION_ARG_FILENAME, &call->json_path,
					  "Write the result as JSON; - is standard output", "FILE" },
					{ "verbose", 'v', 0, G_OPTION_ARG_NONE, &verbose,
					  "Show every command that is run", NULL },
					G_OPTION_ENTRY_NULL };
	const Command *command = call->command;
	g_autofree char *program = g_strconcat("rehone ", command->name, NULL);
	g_autofree char *example = g_strconcat("Example:\n  ", command->example, "\n", NULL);
	g_set_prgname(program);
	g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
	g_option_context_set_summary(context, command->summary);
	g_option_context_set_description(context, example);
	g_option_context_add_main_entries(context, entries, NULL);
	g_option_context_add_main_entries(context, shared, NULL);

	split_at_dashes(call);
	g_autoptr(GError) cause = NULL;
	if (!g_option_context_parse_strv(context, &call->arguments, &cause))
		return fail_usage(call, entries, shared, cause, error);
	// The first is the command's name.
	char **rest = g_strdupv(call->arguments + 1);
	g_strfreev(call->arguments);
	call->arguments = rest;
	progress_set_verbose(verbose);
	return true;
}

bool cli_refuse_arguments(const Call *call, GError **error)
{
	const char *extra = call->arguments[0];
	if (!extra && call->after_dashes && !call->command->operands)
		extra = call->after_dashes[0];
	return !extra || fail(error, REHONE_ERROR_INPUT,
			      "unexpected argument '%s'. Put a command that has spaces in quotes", extra);
}

bool cli_json_to_stdout(const Call *call)
{
	return g_strcmp0(call->json_path, "-") == 0;
}

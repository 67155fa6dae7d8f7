#include "cli/cli.h"

#include "base/progress.h"
#include "base/text.h"
#include "pgo/format.h"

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

static void adopt_values(Call *call, const GOptionEntry *entries)
{
	for (; entries->long_name; entries++) {
		GPtrArray *owner = entries->arg == G_OPTION_ARG_FILENAME	 ? call->option_texts
				   : entries->arg == G_OPTION_ARG_FILENAME_ARRAY ? call->option_lists
										 : NULL;
		void *value = owner ? *(void **)entries->arg_data : NULL;
		// Two options may set one variable.
		if (value && !g_ptr_array_find(owner, value, NULL))
			g_ptr_array_add(owner, value);
	}
}

bool cli_parse(Call *call, const GOptionEntry *entries, GError **error)
{
	gboolean verbose = FALSE;
	const GOptionEntry shared[] = {
		OPTION_TEXT("json", 0, call->json_path, "FILE", "Write the result as JSON; - is standard output"),
		OPTION_FLAG("verbose", 'v', verbose, "Show every command that is run"),
		G_OPTION_ENTRY_NULL,
	};
	if (call->describe) {
		call->describe(entries, call->describe_context);
		call->describe(shared, call->describe_context);
		return false;
	}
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
	adopt_values(call, entries);
	adopt_values(call, shared);
	// The first is the command's name.
	char **rest = g_strdupv(call->arguments + 1);
	g_strfreev(call->arguments);
	call->arguments = rest;
	progress_set_verbose(verbose);
	return true;
}

void cli_describe(const Command *command, OptionVisitor *visit, void *context)
{
	Call call = { .command = command,
		      .arguments = g_strdupv((char **)STRV(command->name)),
		      .describe = visit,
		      .describe_context = context };
	g_autoptr(GError) unused = NULL;
	command->run(&call, &unused);
	g_strfreev(call.arguments);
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

Strings *cli_operands(const Call *call)
{
	Strings *operands = strings_from((const char *const *)call->arguments);
	strings_add_all(operands, (const char *const *)call->after_dashes);
	return operands;
}

bool cli_read_margins(const char *margin_text, const char *threshold_text, double *margin, double *threshold,
		      GError **error)
{
	*threshold = -1;
	if (!text_parse_percent(margin_text ? margin_text : "1%", "--margin", margin, error) ||
	    (threshold_text && !text_parse_percent(threshold_text, "--fail-if-slower", threshold, error)))
		return false;
	// What would fail the check is not equivalent.
	if (threshold_text)
		*margin = MIN(*margin, *threshold);
	return *margin < 1 || fail(error, REHONE_ERROR_INPUT, "--margin must be below 100%%");
}

Strings *cli_exact_operands(const Call *call, guint count, GError **error)
{
	g_autoptr(Strings) operands = cli_operands(call);
	if (operands->len == count)
		return g_steal_pointer(&operands);
	fail(error, REHONE_ERROR_INPUT, "expected %s, but got %u argument%s. See `rehone %s --help`",
	     call->command->operands, operands->len, text_plural(operands->len), call->command->name);
	return NULL;
}

bool cli_require(const void *value, const char *what, GError **error)
{
	return value || fail(error, REHONE_ERROR_INPUT, "%s is needed. See `%s --help`", what, g_get_prgname());
}

bool cli_choose(const char *value, const char *option, const char *const *choices, int *index, GError **error)
{
	for (int i = 0; value && choices[i]; i++) {
		if (g_ascii_strcasecmp(value, choices[i]) == 0) {
			*index = i;
			return true;
		}
	}
	g_autofree char *list = g_strjoinv(", ", (char **)choices);
	return !value || fail(error, REHONE_ERROR_INPUT, "%s: '%s' is not one of %s", option, value, list);
}

bool cli_check_indexed_version(int version, const char *compiler, GError **error)
{
	return !version || (version >= INDEXED_OLDEST_WRITTEN && version <= INDEXED_NEWEST && !compiler) ||
	       fail(error, REHONE_ERROR_INPUT, "--indexed-version goes from %d to %d, and not with --for",
		    INDEXED_OLDEST_WRITTEN, INDEXED_NEWEST);
}

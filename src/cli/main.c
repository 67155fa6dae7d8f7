// Finds the command, prints its result or its error, and picks the exit status.
#include "base/files.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/cli.h"

#include <locale.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	EXIT_CHECK = 1,
	EXIT_INPUT = 2,
	EXIT_FAILED = 3,
};

// With a @group, such as "order ", only its commands.
static void print_usage(FILE *stream, const char *group)
{
	fputs("Usage: rehone COMMAND [OPTION...]\n\n" REHONE_SUMMARY ".\n\n", stream);
	for (size_t i = 0; all_commands[i]; i++)
		if (all_commands[i]->summary && g_str_has_prefix(all_commands[i]->name, group))
			fprintf(stream, "  %-18s%s\n", all_commands[i]->name, all_commands[i]->summary);
	fputs("\nSee `rehone COMMAND --help`.\n", stream);
}

static bool is_group(const char *word)
{
	for (size_t i = 0; all_commands[i]; i++)
		if (g_str_has_prefix(all_commands[i]->name, word) && all_commands[i]->name[strlen(word)] == ' ')
			return true;
	return false;
}

static const Command *find_command(const char *name, GError **error)
{
	g_autoptr(Strings) names = strings_new();
	for (size_t i = 0; all_commands[i]; i++) {
		if (g_str_equal(all_commands[i]->name, name))
			return all_commands[i];
		if (all_commands[i]->summary)
			strings_add(names, all_commands[i]->name);
	}
	fail(error, REHONE_ERROR_INPUT, "unknown command '%s'. Did you mean '%s'?", name,
	     text_nearest(name, strings_strv(names)));
	return NULL;
}

static bool print(const void *data, size_t size, GError **error)
{
	return (fwrite(data, 1, size, stdout) == size && fflush(stdout) == 0) ||
	       fail_errno(error, REHONE_ERROR_FAILED, "cannot write to standard output");
}

static char *render_json(const Report *report)
{
	return json_render(report->json);
}

// The JSON is written after a failure too. It holds only the error's first line, since the rest may quote a command.
static bool publish(const Call *call, const GError *failure, GError **error)
{
	if (failure) {
		g_autofree char *summary = g_strndup(failure->message, strcspn(failure->message, "\n"));
		json_object_set_new(call->report->json, "error", json_text(summary));
	}
	bool has_result = call->report->blocks->len > 0;
	const struct {
		const char *path;
		char *(*render)(const Report *report);
	} forms[] = {
		{ call->json_path, render_json },
		{ has_result ? call->csv_path : NULL, report_render_csv },
		{ has_result ? call->markdown_path : NULL, report_render_markdown },
	};
	bool printed = call->printed;
	bool published =
		!printed || print(g_bytes_get_data(call->printed, NULL), g_bytes_get_size(call->printed), error);
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		g_autofree char *text = forms[i].path ? forms[i].render(call->report) : NULL;
		bool to_stdout = text && g_str_equal(forms[i].path, "-");
		GError **first = published ? error : NULL;
		published &= !text || (to_stdout ? print(text, strlen(text), first)
						 : file_write_text(forms[i].path, text, first));
		printed |= to_stdout;
	}
	struct winsize window = { 0 };
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
	call->report->width = window.ws_col;
	g_autofree char *tables = printed ? NULL : report_render_text(call->report);
	return (!tables || print(tables, strlen(tables), published ? error : NULL)) && published;
}

static int report_error(const GError *error)
{
	progress_say("rehone: %s", error->message);
	return error_is(error, REHONE_ERROR_CHECK)   ? EXIT_CHECK
	       : error_is(error, REHONE_ERROR_INPUT) ? EXIT_INPUT
						     : EXIT_FAILED;
}

// @arguments start with the last word of @name. With @quiet, no report is printed.
static int run_command(const char *name, char **arguments, bool quiet)
{
	g_autoptr(GError) failure = NULL;
	const Command *command = find_command(name, &failure);
	if (!command)
		return report_error(failure);

	g_autoptr(Report) report = report_new();
	g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
	Call call = { .command = command,
		      .arguments = g_strdupv(arguments),
		      .option_texts = texts,
		      .option_lists = lists,
		      .report = report };
	command->run(&call, &failure);
	if (quiet && !call.printed)
		call.printed = g_bytes_new_static("", 0);
	progress_end();
	g_autoptr(GError) unpublished = NULL;
	if (!publish(&call, failure, &unpublished))
		call.exit_status = report_error(unpublished);
	if (failure)
		call.exit_status = report_error(failure);
	g_strfreev(call.arguments);
	g_strfreev(call.after_dashes);
	g_clear_pointer(&call.printed, g_bytes_unref);
	return call.exit_status;
}

int main(int argc, char **argv)
{
	// Only the character set: numbers keep their decimal point, and messages their language.
	setlocale(LC_CTYPE, "");
	char **words = argv + 1;
	// `rehone help COMMAND` is `rehone COMMAND --help`.
	if (argc > 2 && g_str_equal(*words, "help")) {
		memmove((void *)words, (void *)(words + 1), (size_t)(argc - 2) * sizeof *words);
		argv[argc - 1] = "--help";
	}
	// Through a link of that name, rehone stands in for llvm-profdata.
	bool as_profdata = g_str_has_prefix(path_name(argv[0]), "llvm-profdata");
	const char *first = as_profdata ? "pgo" : argc > 1 && is_group(*words) ? *words++ : NULL;
	g_autofree char *group = first ? g_strconcat(first, " ", NULL) : g_strdup("");
	if (!*words || g_strv_contains(STRV("--help", "-h", "help"), *words)) {
		print_usage(*words ? stdout : stderr, group);
		return *words ? 0 : EXIT_INPUT;
	}
	if (g_str_equal(*words, "--version")) {
		puts("rehone " REHONE_VERSION);
		return 0;
	}
	interrupt_install();
	g_autofree char *name = g_strconcat(group, *words, NULL);
	int status = run_command(name, words, as_profdata && g_str_equal(*words, "merge"));
	interrupt_reraise();
	return status;
}

// The man pages and the shells' completions, from the tables that --help is made of.
#include "base/files.h"
#include "base/shell.h"
#include "base/text.h"
#include "cli/cli.h"

typedef struct {
	const Command *command;
	GString *page;
	GString *overview;
	GString *bash;
	GString *zsh;
	GString *fish;
} Manual;

static void append_roff(GString *page, const char *text)
{
	g_string_append(page, "\\&");
	for (; *text; text++) {
		const char *escape = *text == '\\'   ? "\\e"
				     : *text == '-'  ? "\\-"
				     : *text == '\'' ? "\\(aq"
				     : *text == '`'  ? "\\(ga"
				     : *text == '\n' ? "\n\\&"
						     : NULL;
		g_string_append_len(page, escape ? escape : text, escape ? -1 : 1);
	}
	g_string_append_c(page, '\n');
}

static void append_section(GString *page, const char *request, const char *text)
{
	g_string_append_printf(page, "%s\n", request);
	append_roff(page, text);
}

static GString *page_start(const char *name, const char *summary, const char *synopsis)
{
	GString *page = g_string_new(NULL);
	g_autofree char *title = g_ascii_strup(name, -1);
	g_string_append_printf(page, ".TH %s 1 \"\" \"rehone " REHONE_VERSION "\"\n.SH NAME\n%s \\- %s\n", title, name,
			       summary);
	append_section(page, ".SH SYNOPSIS", synopsis);
	return page;
}

static char *page_name(const Command *command)
{
	return g_strdelimit(g_strconcat("rehone-", command->name, NULL), " ", '-');
}

static void add_to_page(GString *page, const GOptionEntry *option)
{
	g_autofree char *letter = option->short_name ? g_strdup_printf("-%c, ", option->short_name) : g_strdup("");
	g_autofree char *form = g_strconcat(letter, "--", option->long_name, option->arg_description ? " " : NULL,
					    option->arg_description, NULL);
	append_section(page, ".TP", form);
	append_roff(page, option->description);
}

static void add_to_zsh(GString *zsh, const GOptionEntry *option)
{
	g_autofree char *help = g_strdelimit(g_strdup(option->description), "[]", ' ');
	g_autofree char *form = g_strdup_printf("*--%s%s[%s]%s", option->long_name, option->arg_description ? "=" : "",
						help, option->arg_description ? ":value:_files" : "");
	g_autofree char *quoted = shell_quote(form);
	g_string_append_printf(zsh, " \\\n\t%s", quoted);
}

// A command of two words is known by both.
static char *fish_condition(const Command *command)
{
	g_autofree char *words = text_replace(command->name, " ", "; and __fish_seen_subcommand_from ");
	return g_strdup_printf("'__fish_seen_subcommand_from %s'", words);
}

static void add_to_fish(GString *fish, const Command *command, const GOptionEntry *option)
{
	g_autofree char *condition = fish_condition(command);
	g_autofree char *help = shell_quote(option->description);
	g_string_append_printf(fish, "complete -c rehone -n %s -l %s%s -d %s\n", condition, option->long_name,
			       option->arg_description ? " -r" : "", help);
}

static void add_options(const GOptionEntry *options, void *context)
{
	const Manual *manual = context;
	for (const GOptionEntry *option = options; option->long_name; option++) {
		if (option->flags & G_OPTION_FLAG_HIDDEN)
			continue;
		add_to_page(manual->page, option);
		g_string_append_printf(manual->bash, " --%s", option->long_name);
		add_to_zsh(manual->zsh, option);
		add_to_fish(manual->fish, manual->command, option);
	}
}

static bool add_command(Manual *manual, const Command *command, const char *directory, GError **error)
{
	g_autofree char *name = page_name(command);
	g_autofree char *synopsis = g_strconcat("rehone ", command->name, " [OPTION...] ", command->operands, NULL);
	g_autoptr(GString) page = page_start(name, command->summary, synopsis);
	g_string_append(page, ".SH OPTIONS\n");
	g_string_append_printf(manual->bash, "\t'%s '*) offers='--help", command->name);
	g_string_append_printf(manual->zsh, "'%s '*) _arguments '*:file:_files'", command->name);
	manual->command = command;
	manual->page = page;
	cli_describe(command, add_options, manual);
	g_string_append(manual->bash, "' ;;\n");
	g_string_append(manual->zsh, " ;;\n");
	append_section(page, ".SH EXAMPLE\n.EX", command->example);
	g_string_append(page, ".EE\n.SH SEE ALSO\n.BR rehone (1)\n");
	g_string_append_printf(manual->overview, ".TP\n.BR %s (1)\n", name);
	append_roff(manual->overview, command->summary);
	g_autofree char *path = g_strdup_printf("%s/man1/%s.1", directory, name);
	return file_write_text(path, page->str, error);
}

// The words that may follow @group, which is "" or a first word and a space.
static char *words_after(const char *group)
{
	g_autoptr(Strings) words = strings_new();
	for (const Command *const *command = all_commands; *command; command++) {
		const char *rest = (*command)->summary && g_str_has_prefix((*command)->name, group)
					   ? (*command)->name + strlen(group)
					   : NULL;
		g_autofree char *word = rest ? g_strndup(rest, strcspn(rest, " ")) : NULL;
		if (word)
			strings_add_once(words, word);
	}
	return strings_join(words, " ");
}

static void add_command_names(const Manual *manual)
{
	g_autofree char *firsts = words_after("");
	g_auto(GStrv) groups = g_strsplit(firsts, " ", -1);
	for (char **name = groups; *name; name++) {
		g_autofree char *group = g_strconcat(*name, " ", NULL);
		g_autofree char *words = words_after(group);
		if (!*words)
			continue;
		g_string_append_printf(manual->bash, "\t'%s') offers='%s' ;;\n", group, words);
		g_string_append_printf(manual->zsh, "'%s') compadd %s ;;\n", group, words);
		g_string_append_printf(manual->fish,
				       "complete -c rehone -f -n '__fish_seen_subcommand_from %s; and not "
				       "__fish_seen_subcommand_from %s' -a '%s'\n",
				       *name, words, words);
	}
	g_string_append_printf(
		manual->bash,
		"\t' ') offers='%s' ;;\n\tesac\n"
		"\t[[ $offers != -* || $2 == -* ]] && mapfile -t COMPREPLY < <(compgen -W \"$offers\" -- \"$2\")\n}\n"
		"complete -o default -F _rehone rehone\n",
		firsts);
	g_string_append_printf(manual->zsh, "' ') compadd %s ;;\nesac\n", firsts);
	g_string_append_printf(manual->fish, "complete -c rehone -f -n __fish_use_subcommand -a '%s'\n", firsts);
}

static bool run(Call *call, GError **error)
{
	const char *directory = call->arguments[1];
	if (!cli_require(directory, "a directory", error))
		return false;
	g_autoptr(GString) overview = page_start("rehone", REHONE_SUMMARY, "rehone COMMAND [OPTION...]");
	g_autoptr(GString) bash = g_string_new(
		"_rehone() {\n\tlocal offers=\n\tCOMPREPLY=()\n\tcase \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n");
	g_autoptr(GString) zsh = g_string_new("#compdef rehone\ncase \"${words[2,CURRENT-1]} \" in\n");
	g_autoptr(GString) fish = g_string_new(NULL);
	Manual manual = { .overview = overview, .bash = bash, .zsh = zsh, .fish = fish };
	g_string_append(overview, ".SH COMMANDS\n");
	for (const Command *const *command = all_commands; *command; command++)
		if ((*command)->summary && !add_command(&manual, *command, directory, error))
			return false;
	add_command_names(&manual);
	append_section(overview, ".SH EXIT STATUS",
		       "0 if it is done, 1 if a check said no, 2 for bad usage or a bad file, and 3 if a build, a "
		       "workload, a device or a server failed.");
	const char *const files[][2] = { { "man1/rehone.1", overview->str },
					 { "rehone", bash->str },
					 { "_rehone", zsh->str },
					 { "rehone.fish", fish->str } };
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		g_autofree char *path = g_build_filename(directory, files[i][0], NULL);
		if (!file_write_text(path, files[i][1], error))
			return false;
	}
	return true;
}

const Command command_internal_manual = {
	.name = "internal-manual",
	.run = run,
};

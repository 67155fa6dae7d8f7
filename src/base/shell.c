#include "base/shell.h"

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

// If @text starts with a reference to one of @variables, returns its value and sets @length to the reference's.
static const char *variable_at(const char *text, const char *const *variables, size_t *length)
{
	if (text[0] != '$')
		return NULL;
	bool braced = text[1] == '{';
	const char *name = text + 1 + braced;
	size_t name_length = strspn(name, NAME_CHARACTERS);
	if (braced && name[name_length] != '}')
		return NULL;
	*length = name_length + (braced ? 3 : 1);
	for (; variables && *variables; variables++)
		if (strncmp(*variables, name, name_length) == 0 && (*variables)[name_length] == '=')
			return *variables + name_length + 1;
	return NULL;
}

char *shell_expand(const char *text, const char *const *variables)
{
	GString *expanded = g_string_new(NULL);
	while (*text) {
		size_t length;
		const char *value = variable_at(text, variables, &length);
		if (value)
			g_string_append(expanded, value);
		else
			g_string_append_c(expanded, *text);
		text += value ? length : 1;
	}
	return g_string_free(expanded, FALSE);
}

bool shell_mentions(const char *text, const char *name)
{
	g_autofree char *empty = g_strconcat(name, "=", NULL);
	g_autofree char *without = shell_expand(text, STRV(empty));
	return strcmp(text, without) != 0;
}

static bool is_plain_word(const char *word)
{
	return word[0] && word[strspn(word, NAME_CHARACTERS "-+=,./:@%")] == '\0';
}

char *shell_quote(const char *word)
{
	return is_plain_word(word) ? g_strdup(word) : g_shell_quote(word);
}

char *shell_join(const char *const *argv)
{
	g_autoptr(Strings) words = strings_new();
	for (; *argv; argv++)
		g_ptr_array_add(words, shell_quote(*argv));
	return strings_join(words, " ");
}

// One command, written in the two ways that it may be run.
typedef struct {
	GString *script; // For the shell: our variables are quoted where their values need it.
	GString *words; // For splitting: our variables are replaced.
	bool needs_shell;
} Scan;

static void scan_variable(Scan *scan, const char *reference, size_t length, const char *value, bool in_quotes)
{
	const char *guard = in_quotes || is_plain_word(value) ? "" : "\"";
	g_string_append_printf(scan->script, "%s%.*s%s", guard, (int)length, reference, guard);
	g_autofree char *quoted = g_shell_quote(value);
	g_string_append_printf(scan->words, in_quotes ? "\"%s\"" : "%s", quoted);
}

static void scan_command(Scan *scan, const char *text, const char *const *variables)
{
	char quote = '\0';
	while (*text) {
		size_t length;
		const char *value = quote == '\'' ? NULL : variable_at(text, variables, &length);
		if (value) {
			scan_variable(scan, text, length, value, quote == '"');
			text += length;
			continue;
		}
		length = *text == '\\' && quote != '\'' && text[1] ? 2 : 1;
		if (*text == quote)
			quote = '\0';
		else if (!quote && (*text == '\'' || *text == '"'))
			quote = *text;
		else if (quote != '\'' && strchr(quote ? "$`" : "$`|&;<>()*?[]{}~#!\n", *text))
			scan->needs_shell = true;
		g_string_append_len(scan->script, text, (gssize)length);
		g_string_append_len(scan->words, text, (gssize)length);
		text += length;
	}
}

static bool only_a_shell_knows(const char *first_word)
{
	static const char *const builtins[] = { ".",	":",	  "alias", "cd",    "command", "eval",	"exec",
						"exit", "export", "hash",  "read",  "set",     "shift", "trap",
						"type", "ulimit", "umask", "unset", "wait",    NULL };
	return first_word[strspn(first_word, NAME_CHARACTERS)] == '=' || g_strv_contains(builtins, first_word);
}

// The command's words, or NULL if it needs a shell. @script gets the text for that.
static char **split_command(const char *command, const char *const *variables, GString *script)
{
	g_autoptr(GString) words = g_string_new(NULL);
	Scan scan = { .script = script, .words = words };
	scan_command(&scan, command, variables);
	g_auto(GStrv) argv = NULL;
	bool simple =
		!scan.needs_shell && g_shell_parse_argv(words->str, NULL, &argv, NULL) && !only_a_shell_knows(argv[0]);
	return simple ? g_steal_pointer(&argv) : NULL;
}

Strings *shell_argv(const char *command, const char *const *variables)
{
	g_autoptr(GString) script = g_string_new(NULL);
	g_auto(GStrv) argv = split_command(command, variables, script);
	return strings_from(argv ? (const char *const *)argv : STRV("sh", "-c", script->str));
}

bool shell_is_needed(const char *command)
{
	g_autoptr(GString) script = g_string_new(NULL);
	g_auto(GStrv) argv = split_command(command, NULL, script);
	return !argv;
}

Strings *shell_program_argv(const char *command)
{
	return g_file_test(command, G_FILE_TEST_EXISTS) ? strings_from(STRV(command)) : shell_argv(command, NULL);
}

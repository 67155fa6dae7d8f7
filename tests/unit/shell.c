#include "base/shell.h"
#include "base/process.h"
#include "unit.h"

static char *random_text(GRand *random, const char *const *pieces, int most)
{
	GString *text = g_string_new(NULL);
	for (int count = g_rand_int_range(random, 1, most); count > 0; count--)
		g_string_append(text, pieces[g_rand_int_range(random, 0, (gint32)g_strv_length((char **)pieces))]);
	return g_string_free(text, FALSE);
}

// With a value that needs no quotes, skipping the shell must change nothing.
static void test_commands_mean_what_they_mean_to_sh(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	g_setenv("BIN", "/a/b", TRUE);
	int without_shell = 0;
	for (int trial = 0; trial < 300; trial++) {
		g_autofree char *words = random_text(
			random, STRV("a", " ", "'", "\"", "\\", "$BIN", "${BIN}", "$BINS", "=", "\t", "é", "''"), 7);
		g_autofree char *command = g_strconcat("printf '<%s>' x ", words, NULL);
		g_autoptr(Strings) argv = shell_argv(command, STRV("BIN=/a/b"));
		g_autofree char *ours = process_capture(strings_strv(argv), NULL, NULL);
		g_autofree char *theirs = process_capture(STRV("sh", "-c", command), NULL, NULL);
		g_assert_cmpstr(ours, ==, theirs);
		without_shell += !g_str_equal(argv->pdata[0], "sh");
	}
	g_assert_cmpint(without_shell, >, 50);
}

static void test_a_value_stays_one_word(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(4);
	static const char *const commands[] = { "printf '<%s>' $BIN", "printf '<%s>' \"$BIN\"",
						"printf '<%s>' ${BIN} | cat" };
	for (size_t trial = 0; trial < 90; trial++) {
		g_autofree char *value =
			random_text(random, STRV("a", " ", "'", "\"", "\\", "$x", "*", ";", "`", "\n"), 6);
		g_autofree char *variable = g_strconcat("BIN=", value, NULL);
		g_setenv("BIN", value, TRUE);
		g_autoptr(Strings) argv = shell_argv(commands[trial % G_N_ELEMENTS(commands)], STRV(variable));
		g_autofree char *printed = process_capture(strings_strv(argv), NULL, NULL);
		g_autofree char *expected = g_strconcat("<", value, ">", NULL);
		g_assert_cmpstr(printed, ==, expected);
	}
}

void add_shell_tests(void)
{
	g_test_add_func("/shell/commands_mean_what_they_mean_to_sh", test_commands_mean_what_they_mean_to_sh);
	g_test_add_func("/shell/a_value_stays_one_word", test_a_value_stays_one_word);
}

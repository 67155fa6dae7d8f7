#include "pgo/indexed.h"
#include "pgo/input.h"
#include "pgo/text.h"
#include "unit.h"

// Some names have several records.
static GBytes *random_text(GRand *random, guint function_count)
{
	GString *text = g_string_new(":ir\n");
	for (guint function = 0; function < function_count; function++) {
		int counters = g_rand_int_range(random, 1, 9);
		g_string_append_printf(text, "f%u\n%u\n%d\n", function / 2, function, counters);
		while (counters-- > 0)
			g_string_append_printf(text, "%u\n", g_rand_int(random) >> g_rand_int_range(random, 0, 32));
		if (function % 3 == 0)
			g_string_append_printf(text, "2\n0\n1\n2\nf0:%u\nf1:7\n1\n1\n1\n8:%u\n", g_rand_int(random),
					       g_rand_int(random));
	}
	return g_string_free_to_bytes(text);
}

static void test_every_indexed_version_reads_back(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(5);
	for (unsigned version = INDEXED_OLDEST_WRITTEN; version <= INDEXED_NEWEST; version++) {
		g_autoptr(GBytes) text = random_text(random, 200);
		g_autoptr(Profile) profile = input_read_profile(text, "text", NULL);
		g_autoptr(GBytes) indexed = indexed_write(profile, version);
		g_autoptr(Profile) read = input_read_profile(indexed, "indexed", NULL);
		g_assert_cmpuint(read->records->len, ==, 200);
		g_autoptr(GBytes) before = profile_text_write(profile);
		g_autoptr(GBytes) after = profile_text_write(read);
		g_assert_true(g_bytes_equal(before, after));
	}
}

void add_profile_tests(void)
{
	g_test_add_func("/profiles/every_indexed_version_reads_back", test_every_indexed_version_reads_back);
}

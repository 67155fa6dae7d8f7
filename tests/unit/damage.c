// Feeds each parser a good file, then damaged copies of it. Under ASan, any stray read ends the test.
#include "base/files.h"
#include "base/lists.h"
#include "base/process.h"
#include "parsers.h"
#include "unit.h"

enum {
	MUTATIONS = 1500,
};

static void mutate(GRand *random, GByteArray *file)
{
	static const guint8 notable[] = { 0, 1, 0x7f, 0x80, 0xff, '\n', ' ', '/' };
	for (int edits = g_rand_int_range(random, 1, 4); edits > 0 && file->len > 1; edits--) {
		guint at = g_rand_int(random) % file->len;
		guint kind = g_rand_int(random) % 8;
		if (kind == 0)
			g_byte_array_set_size(file, at + 1);
		else if (kind == 1)
			g_byte_array_remove_index(file, at);
		else
			file->data[at] =
				kind < 5 ? notable[g_rand_int(random) % sizeof notable] : (guint8)g_rand_int(random);
	}
}

static void test_parser(const void *context)
{
	const Parser *parser = context;
	g_autoptr(GError) problem = NULL;
	g_autofree char *made = process_capture(STRV("sh", "-c", parser->make), NULL, &problem);
	g_assert_no_error(problem);
	parser->parse(parser->path, &problem);
	g_assert_no_error(problem);

	g_autoptr(GBytes) good = file_read(parser->path, NULL);
	g_autoptr(GRand) random = g_rand_new_with_seed(6);
	int refused = 0;
	for (int i = 0; i < MUTATIONS; i++) {
		g_autoptr(GByteArray) file = g_bytes_unref_to_array(g_bytes_ref(good));
		mutate(random, file);
		g_assert_true(file_write(parser->path, file->data, file->len, NULL));
		g_autoptr(GError) error = NULL;
		if (!parser->parse(parser->path, &error)) {
			g_assert_error(error, REHONE_ERROR, REHONE_ERROR_INPUT);
			g_assert_nonnull(strstr(error->message, parser->path));
			refused++;
		}
	}
	g_assert_cmpint(refused, >, 0);
}

void add_parser_tests(void)
{
	for (size_t i = 0; parsers[i].name; i++) {
		g_autofree char *name = g_strconcat("/parsers/", parsers[i].name, NULL);
		g_test_add_data_func(name, &parsers[i], test_parser);
	}
}

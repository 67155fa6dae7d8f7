#include "base/files.h"
#include "pgo/indexed.h"
#include "unit.h"

Profile *random_profile(GRand *random, guint function_count)
{
	Profile *profile = profile_new();
	profile->flags = PROFILE_FLAG_IR;
	for (guint function = 0; function < function_count; function++) {
		// Some names have several records.
		g_autofree char *name = g_strdup_printf("f%u", function / 2 * 2 + (function % 8 == 1));
		RecordShape shape = { profile_name_hash(name, strlen(name)),
				      function,
				      name,
				      (guint32)g_rand_int_range(random, 1, 9),
				      { function % 3, function % 2 } };
		Record *record = profile_record(profile, &shape, "", NULL);
		for (guint32 i = 0; i < shape.counter_count; i++)
			record->counters[i] = g_rand_int(random) >> g_rand_int_range(random, 0, 32);
		for (guint kind = 0; kind < VALUE_VTABLE; kind++)
			for (guint32 i = 0; i < 3 * shape.site_counts[kind]; i++)
				record_add_value(record, (ValueCount){ (guint16)kind, i / 3, g_rand_int(random) % 4,
								       g_rand_int(random) });
	}
	return profile;
}

static void test_every_indexed_version_reads_back(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(5);
	for (unsigned version = INDEXED_FIRST_VERSION; version <= INDEXED_LAST_VERSION; version++) {
		g_autoptr(Profile) profile = random_profile(random, 200);
		g_autoptr(Profile) read = profile_new();
		g_assert_true(indexed_write(profile, version, "first", NULL));
		g_assert_true(indexed_add_file(read, "first", NULL));
		g_assert_cmpuint(g_hash_table_size(read->records), ==, 200);
		g_assert_true(indexed_write(read, version, "second", NULL));
		g_autoptr(GBytes) first = file_read("first", NULL);
		g_autoptr(GBytes) second = file_read("second", NULL);
		g_assert_true(g_bytes_equal(first, second));
	}
}

void add_profile_tests(void)
{
	g_test_add_func("/profiles/every_indexed_version_reads_back", test_every_indexed_version_reads_back);
}

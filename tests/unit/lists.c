#include "base/lists.h"

#include "unit.h"

static int compare_ints(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static void test_the_first_are_those_of_a_full_sort(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	for (int round = 0; round < 500; round++) {
		g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(int));
		for (int left = g_rand_int_range(random, 1, 100); left > 0; left--)
			g_array_append_val(sorted, (int){ g_rand_int_range(random, 0, 60) });
		g_autoptr(GArray) first = g_array_copy(sorted);
		guint count = (guint)g_rand_int_range(random, 0, 30);
		array_keep_first(first, count, compare_ints);
		g_array_sort(sorted, compare_ints);
		g_assert_cmpuint(first->len, ==, MIN(count, sorted->len));
		for (guint i = 0; i < first->len; i++)
			g_assert_cmpint(g_array_index(first, int, i), ==, g_array_index(sorted, int, i));
	}
}

void add_list_tests(void)
{
	g_test_add_func("/lists/the_first_are_those_of_a_full_sort", test_the_first_are_those_of_a_full_sort);
}

#include "stats/sequential.h"
#include "unit.h"

#include <math.h>

static double normal(GRand *random)
{
	return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

// Noise with heavy tails and stalls.
static double hostile_noise(GRand *random)
{
	double stall = g_rand_double(random) < 0.05 ? 0.7 : 0;
	return 0.02 * normal(random) / sqrt(-log(1 - g_rand_double(random))) + stall;
}

static Estimate simulate(GRand *random, double shift, bool hostile, guint most_rounds)
{
	g_autoptr(Sequential) test = sequential_new(0.05, 0.01);
	for (guint round = 0; round < most_rounds && sequential_verdict(test) == VERDICT_UNDECIDED; round++) {
		// Whichever runs second has an advantage.
		double order = hostile ? g_rand_boolean(random) ? 0.01 : -0.01 : 0;
		double noise =
			hostile ? hostile_noise(random) - hostile_noise(random) : 0.02 * G_SQRT2 * normal(random);
		sequential_add(test, shift + order + noise);
	}
	return sequential_estimate(test);
}

static void test_equal_programs_seldom_get_a_winner(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	for (int hostile = 0; hostile < 2; hostile++) {
		int winners = 0;
		for (int trial = 0; trial < 400; trial++) {
			Verdict verdict = simulate(random, 0, hostile, 300).verdict;
			winners += verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER;
		}
		g_assert_cmpint(winners, <=, 20);
	}
}

static void test_a_real_gain_is_found_and_bounded(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	int found = 0;
	int covered = 0;
	for (int trial = 0; trial < 400; trial++) {
		Estimate estimate = simulate(random, log(0.97), false, 40);
		found += estimate.verdict == VERDICT_FASTER;
		covered += estimate.low <= 0.97 && 0.97 <= estimate.high;
		g_assert_true(estimate.low <= estimate.ratio && estimate.ratio <= estimate.high);
	}
	g_assert_cmpint(found, >=, 380);
	g_assert_cmpint(covered, >=, 380);
}

static void test_exact_values(void)
{
	g_assert_cmpuint(sequential_least_rounds(0.05), ==, 8);
	g_assert_cmpuint(sequential_least_rounds(0.05 / 8), ==, 11);
	g_autoptr(Sequential) ties = sequential_new(0.05, 0.01);
	for (int round = 0; round < 8; round++) {
		g_assert_cmpint(sequential_verdict(ties), ==, VERDICT_UNDECIDED);
		sequential_add(ties, sequential_log_ratio(0, 0));
	}
	Estimate estimate = sequential_estimate(ties);
	g_assert_cmpint(estimate.verdict, ==, VERDICT_EQUIVALENT);
	g_assert_cmpfloat_with_epsilon(estimate.low, 1, 1e-6);
	g_assert_cmpfloat_with_epsilon(estimate.high, 1, 1e-6);
}

void add_statistics_tests(void)
{
	g_test_add_func("/statistics/equal_programs_seldom_get_a_winner", test_equal_programs_seldom_get_a_winner);
	g_test_add_func("/statistics/a_real_gain_is_found_and_bounded", test_a_real_gain_is_found_and_bounded);
	g_test_add_func("/statistics/exact_values", test_exact_values);
}

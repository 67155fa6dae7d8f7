#include "stats/sequential.h"

#include "stats/summary.h"

#include <math.h>

// Bold stakes settle a clear case soon. The timid one keeps the interval shrinking over thousands of noisy rounds.
static const double stakes[] = { 0.025, 0.1, 0.3, 0.6, 0.9 };
#define FIRST_WEALTH { 0.05, 0.2375, 0.2375, 0.2375, 0.2375 }

// No log ratio is larger than this, in either direction.
static const double log_ratio_limit = 30;

enum {
	STAKE_COUNT = G_N_ELEMENTS(stakes),
	ROUNDS_BEFORE_SCALE = 4,
	BISECTIONS = 32,
};

// A running bet that the true shift lies on one side of a given one.
typedef struct {
	double shift;
	double side; // +1 bets on above, -1 on below.
	double wealth[STAKE_COUNT];
	bool won;
} Bet;

typedef enum {
	BELOW_ZERO,
	ABOVE_ZERO,
	ABOVE_LOWER_MARGIN,
	BELOW_UPPER_MARGIN,
	ABOVE_UPPER_MARGIN,
	BET_COUNT,
} BetName;

struct Sequential {
	double threshold;
	GArray *log_ratios;
	GArray *scales; // Each from the rounds before its own, which is what keeps the bets fair.
	double scale;
	guint next_rescale;
	Bet bets[BET_COUNT];
};

static Bet bet_on(double side, double shift)
{
	return (Bet){ .shift = shift, .side = side, .wealth = FIRST_WEALTH };
}

static void bet_play(Bet *bet, double log_ratio, double scale, double threshold)
{
	if (bet->won)
		return;
	double lead = bet->side * (log_ratio - bet->shift);
	double payoff = fabs(lead) < scale ? lead / scale : (lead > 0) - (lead < 0);
	double total = 0;
	for (size_t i = 0; i < STAKE_COUNT; i++) {
		bet->wealth[i] *= 1 + stakes[i] * payoff;
		total += bet->wealth[i];
	}
	bet->won = total >= threshold;
}

static double threshold_for(double alpha)
{
	return 2 / alpha;
}

Sequential *sequential_new(double alpha, double margin)
{
	Sequential *test = g_new0(Sequential, 1);
	test->threshold = threshold_for(alpha);
	test->log_ratios = g_array_new(FALSE, FALSE, sizeof(double));
	test->scales = g_array_new(FALSE, FALSE, sizeof(double));
	test->next_rescale = ROUNDS_BEFORE_SCALE;
	test->bets[BELOW_ZERO] = bet_on(-1, 0);
	test->bets[ABOVE_ZERO] = bet_on(+1, 0);
	test->bets[ABOVE_LOWER_MARGIN] = bet_on(+1, log1p(-margin));
	test->bets[BELOW_UPPER_MARGIN] = bet_on(-1, log1p(margin));
	test->bets[ABOVE_UPPER_MARGIN] = bet_on(+1, log1p(margin));
	return test;
}

void sequential_free(Sequential *test)
{
	g_array_unref(test->log_ratios);
	g_array_unref(test->scales);
	g_free(test);
}

double sequential_log_ratio(double candidate, double baseline)
{
	if (candidate > 0 && baseline > 0)
		return CLAMP(log(candidate / baseline), -log_ratio_limit, log_ratio_limit);
	return ((candidate > baseline) - (candidate < baseline)) * log_ratio_limit;
}

void sequential_add(Sequential *test, double log_ratio)
{
	for (size_t i = 0; i < BET_COUNT; i++)
		bet_play(&test->bets[i], log_ratio, test->scale, test->threshold);
	g_array_append_val(test->log_ratios, log_ratio);
	g_array_append_val(test->scales, test->scale);

	// The scale settles, so ever longer gaps between updates cost nothing and keep the total time linear.
	guint rounds = test->log_ratios->len;
	if (rounds >= test->next_rescale) {
		test->scale = 1.5 * stats_median_deviation(&g_array_index(test->log_ratios, double, 0), rounds);
		test->next_rescale = rounds + 1 + rounds / 16;
	}
}

Verdict sequential_verdict(const Sequential *test)
{
	const Bet *bets = test->bets;
	if (bets[ABOVE_LOWER_MARGIN].won && bets[BELOW_UPPER_MARGIN].won)
		return VERDICT_EQUIVALENT;
	if (bets[BELOW_ZERO].won == bets[ABOVE_ZERO].won)
		return VERDICT_UNDECIDED;
	return bets[BELOW_ZERO].won ? VERDICT_FASTER : VERDICT_SLOWER;
}

bool sequential_below_margin(const Sequential *test)
{
	return test->bets[BELOW_UPPER_MARGIN].won;
}

bool sequential_above_margin(const Sequential *test)
{
	return test->bets[ABOVE_UPPER_MARGIN].won;
}

static bool would_win(const Sequential *test, double side, double shift)
{
	Bet bet = bet_on(side, shift);
	for (guint i = 0; i < test->log_ratios->len && !bet.won; i++)
		bet_play(&bet, g_array_index(test->log_ratios, double, i), g_array_index(test->scales, double, i),
			 test->threshold);
	return bet.won;
}

// The tightest shift that the true one is shown to lie on @side of.
static double bound(const Sequential *test, double side)
{
	double ruled_out = -side * 2 * log_ratio_limit;
	double possible = -ruled_out;
	if (!would_win(test, side, ruled_out))
		return -side * INFINITY;
	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (ruled_out + possible) / 2;
		*(would_win(test, side, middle) ? &ruled_out : &possible) = middle;
	}
	return ruled_out;
}

Estimate sequential_estimate(const Sequential *test)
{
	guint rounds = test->log_ratios->len;
	double median = stats_median(&g_array_index(test->log_ratios, double, 0), rounds);
	// A bound, once shown, stands for good, so later rounds can carry the median past it.
	if (median >= log_ratio_limit / 2)
		return (Estimate){ sequential_verdict(test), NAN, 0, INFINITY, rounds };
	return (Estimate){
		.verdict = sequential_verdict(test),
		.ratio = exp(median),
		.low = exp(fmin(bound(test, +1), median)),
		.high = exp(fmax(bound(test, -1), median)),
		.rounds = rounds,
	};
}

unsigned sequential_least_rounds(double alpha)
{
	Bet bet = bet_on(+1, 0);
	unsigned rounds = 0;
	for (; !bet.won; rounds++)
		bet_play(&bet, 1, 0, threshold_for(alpha));
	return rounds;
}

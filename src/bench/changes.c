#include "bench/changes.h"

#include "bench/units.h"
#include "stats/ranks.h"

#include <math.h>

// The chance that any verdict is false.
static const double alpha = 0.05;

static void group_free(void *pointer)
{
	g_free(((Group *)pointer)->name);
	g_free(pointer);
}

static int compare_groups(const void *a, const void *b)
{
	return strcmp((*(const Group *const *)a)->name, (*(const Group *const *)b)->name);
}

static void add_to_group(GPtrArray *groups, GHashTable *by_name, const char *name, size_t length, double value)
{
	g_autofree char *prefix = g_strndup(name, length);
	Group *group = g_hash_table_lookup(by_name, prefix);
	if (!group) {
		group = g_new0(Group, 1);
		group->name = g_steal_pointer(&prefix);
		g_ptr_array_add(groups, group);
		g_hash_table_insert(by_name, group->name, group);
	}
	group->count++;
	group->log_sum += log(value);
}

GPtrArray *groups_new(const GPtrArray *benchmarks, const double *values)
{
	GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < benchmarks->len; i++) {
		const char *name = ((const Series *)benchmarks->pdata[i])->name;
		if (!(values[i] > 0 && isfinite(values[i])))
			continue;
		add_to_group(groups, by_name, name, 0, values[i]);
		// The slashes in a command such as ./app or /bin/app are not levels.
		for (const char *slash = name; *name != '.' && *name != '/' && (slash = strchr(slash, '/')); slash++)
			add_to_group(groups, by_name, name, (size_t)(slash - name), values[i]);
	}
	g_ptr_array_sort(groups, compare_groups);
	return groups;
}

double group_mean(const Group *group)
{
	return exp(group->log_sum / group->count);
}

static bool convert(Series *series, const Series *like)
{
	double factor = unit_factor(series->unit, like->unit);
	if (isnan(factor) || series->higher_is_better != like->higher_is_better)
		return false;
	for (guint i = 0; i < series->samples->len; i++)
		g_array_index(series->samples, double, i) *= factor;
	char *unit = g_strdup(like->unit);
	g_free(series->unit);
	series->unit = unit;
	return true;
}

static const char *why_empty(const Series *series)
{
	return series->samples->len ? NULL : series->problem ? series->problem : "no samples";
}

static void pair_up(Changes *changes, const Series *before, Series *after)
{
	if (why_empty(before) || why_empty(after))
		strings_addf(changes->not_comparable, "%s (%s: %s)", before->name,
			     why_empty(before) ? "before" : "after",
			     why_empty(before) ? why_empty(before) : why_empty(after));
	else if (!convert(after, before))
		strings_addf(changes->not_comparable, "%s (in '%s', then in '%s')", before->name, before->unit,
			     after->unit);
	else
		g_array_append_val(changes->changes, ((Change){ .before = before, .after = after }));
}

static void match_names(Changes *changes, const Results *before, Results *after)
{
	// Two files of one command each, such as ./old and ./new, are meant to be compared.
	if (before->benchmarks->len == 1 && after->benchmarks->len == 1 && before->of_commands && after->of_commands) {
		pair_up(changes, before->benchmarks->pdata[0], after->benchmarks->pdata[0]);
		return;
	}
	FOR_EACH(const Series, series, before->benchmarks) {
		if (results_find(after, series->name))
			pair_up(changes, series, results_find(after, series->name));
		else
			strings_add(changes->only_before, series->name);
	}
	FOR_EACH(const Series, series, after->benchmarks)
		if (!results_find(before, series->name))
			strings_add(changes->only_after, series->name);
}

// A size, or a count that repeats, has no noise. A time that repeats has only a coarse clock.
static bool is_exact(const Series *series)
{
	for (guint i = 1; i < series->samples->len; i++)
		if (series_values(series)[i] != series_values(series)[0])
			return false;
	bool timed = unit_is_time(series->unit) || unit_is_rate(series->unit);
	return unit_factor(series->unit, "B") > 0 || (!timed && series->samples->len > 2);
}

static Estimate compare_exactly(double before, double after, double margin)
{
	double ratio = before == after ? 1 : before > 0 && after >= 0 ? after / before : NAN;
	Verdict direction = after < before ? VERDICT_FASTER : VERDICT_SLOWER;
	return (Estimate){ fabs(ratio - 1) <= margin ? VERDICT_EQUIVALENT : direction, ratio, ratio, ratio, 1 };
}

static void judge(Change *change, RankTest *test, double margin)
{
	const Series *before = change->before;
	const Series *after = change->after;
	if (is_exact(before) && is_exact(after)) {
		change->estimate = compare_exactly(series_values(before)[0], series_values(after)[0], margin);
	} else {
		change->estimate = rank_test_compare(test, series_values(before), before->samples->len,
						     series_values(after), after->samples->len);
		change->too_few = !rank_test_can_decide(test, before->samples->len, after->samples->len);
	}
	change->estimate.verdict = series_orient(before, change->estimate.verdict);
}

static void group_changes(Changes *changes)
{
	g_autoptr(GPtrArray) benchmarks = g_ptr_array_new();
	changes->groups_are_rates = true;
	for (guint i = 0; i < changes->changes->len; i++) {
		const Series *series = g_array_index(changes->changes, Change, i).before;
		g_ptr_array_add(benchmarks, (void *)series);
		changes->groups_are_rates &= series->higher_is_better;
	}
	g_autofree double *ratios = g_new(double, benchmarks->len);
	for (guint i = 0; i < benchmarks->len; i++) {
		const Change *change = &g_array_index(changes->changes, Change, i);
		bool inverse = change->before->higher_is_better != changes->groups_are_rates;
		ratios[i] = inverse ? 1 / change->estimate.ratio : change->estimate.ratio;
	}
	changes->groups = groups_new(benchmarks, ratios);
}

Changes *changes_find(const Results *before, Results *after, double margin, guint sets)
{
	Changes *changes = g_new(Changes, 1);
	*changes = (Changes){
		.changes = g_array_new(FALSE, FALSE, sizeof(Change)),
		.only_before = strings_new(),
		.only_after = strings_new(),
		.not_comparable = strings_new(),
	};
	match_names(changes, before, after);
	g_autoptr(RankTest) test = rank_test_new(alpha / sets / MAX(changes->changes->len, 1), margin);
	for (guint i = 0; i < changes->changes->len; i++)
		judge(&g_array_index(changes->changes, Change, i), test, margin);
	group_changes(changes);
	return changes;
}

void changes_free(Changes *changes)
{
	g_array_unref(changes->changes);
	g_ptr_array_unref(changes->groups);
	g_ptr_array_unref(changes->only_before);
	g_ptr_array_unref(changes->only_after);
	g_ptr_array_unref(changes->not_comparable);
	g_free(changes);
}

#include "stats/summary.h"

#include <glib.h>
#include <math.h>

static int compare_doubles(const void *a, const void *b)
{
	double x = *(const double *)a;
	double y = *(const double *)b;
	return (x > y) - (x < y);
}

void stats_sort(double *values, size_t count)
{
	qsort(values, count, sizeof *values, compare_doubles);
}

double stats_median(const double *values, size_t count)
{
	g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
	stats_sort(sorted, count);
	return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double stats_median_deviation(const double *values, size_t count)
{
	double median = stats_median(values, count);
	g_autofree double *distances = g_new(double, count);
	for (size_t i = 0; i < count; i++)
		distances[i] = fabs(values[i] - median);
	return stats_median(distances, count);
}

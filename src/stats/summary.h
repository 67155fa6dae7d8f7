// Descriptive statistics. Each takes at least one value and leaves its input as it was.
#pragma once

#include <stddef.h>

void stats_sort(double *values, size_t count);
double stats_median(const double *values, size_t count);
// The median distance from the median.
double stats_median_deviation(const double *values, size_t count);

// Figures for the report, as SVG.
#pragma once

#include "optimize/comparison.h"

typedef struct {
	const char *label;
	Estimate estimate;
	bool faint;
} PlotRow;

// A point and its interval for each of @rows, an array of PlotRow.
char *plot_ratios(const GArray *rows);
// Each run of one workload, by its round.
char *plot_runs(const Comparison *comparison, guint workload);

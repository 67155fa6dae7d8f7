// A recording in the formats of other tools, and as a page.
#pragma once

#include "profile/listing.h"
#include "report/report.h"

typedef struct {
	gboolean inlines;
	gboolean by_samples; // Folded stacks count samples, and not their periods.
	bool callees_first; // How a flame graph opens.
	char **source_directories;
} ExportOptions;

// Of the first event.
GBytes *export_folded(const Recording *recording, const ExportOptions *options);
GBytes *export_pprof(const Recording *recording);
// With @baseline, a differential one. The page starts with the lines of @summary.
GBytes *export_flame_graph(const Recording *recording, const Recording *baseline, const Report *summary,
			   const ExportOptions *options);

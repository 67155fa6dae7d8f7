// A panel's results: in the JSON of `rehone bench`, and in art-testing's layouts.
#pragma once

#include "bench/panel.h"

// A text that was not given is NULL.
typedef struct {
	char *earlier; // A JSON file of ours, whose results of the other kind are kept.
	char *art_json;
	char *art_csv;
	char *art_pickle;
} PanelOutputs;

#define PANEL_SUITE "suite"
#define PANEL_COMPILATION "compilation"

// The table of the sides, if there are several.
void panel_report_sides(const Panel *panel, Report *report);
// Adds the cells of @row's ratio and verdict for @side.
void panel_add_verdict(const PanelRow *row, guint side, Table *table);
// The geometric means, the failures and the JSON. Then fails if any item has.
bool panel_report_end(const Panel *panel, const PanelOutputs *outputs, Report *report, GError **error);

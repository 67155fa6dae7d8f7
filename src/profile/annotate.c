#include "profile/annotate.h"

#include "profile/shares.h"
#include "profile/summary.h"

static json_t *rows_json(const GArray *rows, const char *place_key, const char *origin_key)
{
	json_t *list = json_array();
	for (guint i = 0; i < rows->len; i++) {
		const ListingRow *row = &g_array_index(rows, ListingRow, i);
		json_array_append_new(list, json_pack("{s:s, s:o, s:o, s:o, s:o, s:b}", place_key, row->place,
						      origin_key, json_text(row->origin), "text", json_text(row->text),
						      "samples", json_count(row->tally.samples), "period",
						      json_count(row->tally.period), "after_gap", row->after_gap));
	}
	return list;
}

json_t *annotate_json(const GPtrArray *listings)
{
	json_t *list = json_array();
	FOR_EACH(const Listing, listing, listings)
		json_array_append_new(list, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "name",
						      json_text(listing->name), "binary", json_text(listing->binary),
						      "self_samples", json_count(listing->tally.samples), "self_period",
						      json_count(listing->tally.period), "notes",
						      json_from_strings(listing->notes), "source",
						      rows_json(listing->source, "line", "file"), "code",
						      rows_json(listing->code, "address", "line")));
	return list;
}

static void add_row(const ListingRow *row, const Listing *listing, bool with_origin, Table *table)
{
	for (int column = 0; row->after_gap && column < 3 + with_origin; column++)
		table_cell(table, "%s", column == 1 ? "..." : "");
	table_take(table, row->tally.samples
				  ? g_strdup_printf("%.1f%%", percent_of(row->tally.period, listing->tally.period))
				  : g_strdup(""));
	table_cell(table, "%s", row->place);
	if (with_origin)
		table_cell(table, "%s", row->origin ? row->origin : "");
	table_cell(table, "%s", row->text ? row->text : "");
}

static void write_listing(const Listing *listing, const Event *event, Report *report)
{
	report_heading(report, "%s in %s: %.2f%% of %s, %" G_GUINT64_FORMAT " samples", listing->name,
		       path_name(listing->binary), percent_of(listing->tally.period, event->total.period), event->name,
		       listing->tally.samples);
	FOR_EACH_STRING(note, listing->notes)
		report_line(report, "%s", note);
	Table *table = NULL;
	for (guint i = 0; i < listing->source->len; i++) {
		const ListingRow *row = &g_array_index(listing->source, ListingRow, i);
		if (i == 0 || !g_str_equal(row->origin, row[-1].origin)) {
			g_autofree char *heading = g_strconcat("`", path_for_user(row->origin), NULL);
			table = report_table(report, STRV(">share", ">line", heading));
		}
		add_row(row, listing, false, table);
	}
	bool with_lines = listing->source->len > 0;
	table = report_table(report, with_lines ? STRV(">share", ">address", "line", "`instruction")
						: STRV(">share", ">address", "`instruction"));
	for (guint i = 0; i < listing->code->len; i++)
		add_row(&g_array_index(listing->code, ListingRow, i), listing, with_lines, table);
}

bool annotate_write(const Recording *recording, const ListingOptions *options, Report *report, GError **error)
{
	const Event *event = recording->events->pdata[0];
	g_autoptr(GPtrArray) listings = listings_make(recording, event, options);
	summary_write(recording, report, report->json);
	FOR_EACH(const Listing, listing, listings)
		write_listing(listing, event, report);
	json_object_set_new(summary_event_json(report->json, event), "functions", annotate_json(listings));
	return listings->len > 0 ||
	       fail(error, REHONE_ERROR_INPUT, "%s",
		    options->symbols
			    ? "no function with samples of its own matches --symbol. It takes globs, such as '*name*'"
			    : "no sample has a symbol, so there is nothing to annotate");
}

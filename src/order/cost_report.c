#include "order/cost_report.h"

#include "base/text.h"

Table *cost_report_table(Report *report, const Machine *machine)
{
	json_object_set_new(report->json, "machine",
			    json_pack("{s:I, s:I, s:I, s:b}", "page_size", (json_int_t)machine->page_size,
				      "fault_around", (json_int_t)machine->fault_around, "read_ahead",
				      (json_int_t)machine->read_ahead, "code_reads_forward",
				      machine->code_reads_forward));
	g_autofree char *heading = g_strdup_printf("predicted cold start, %" G_GUINT64_FORMAT " KiB read-ahead",
						   machine->read_ahead >> 10);
	return report_table(report, STRV(heading, ">read", ">touched", ">resident", ">major faults", ">minor faults"));
}

void cost_report_row(Report *report, Table *table, const char *key, const char *label, const Cost *cost)
{
	table_cell(table, "%s", label);
	table_take(table, text_size((double)cost->read_bytes));
	table_take(table, text_size((double)cost->touched_bytes));
	table_take(table, text_size((double)cost->resident_bytes));
	table_cell(table, "%u", cost->major_faults);
	table_cell(table, "%u", cost->minor_faults);
	json_object_set_new(report->json, key,
			    json_pack("{s:I, s:I, s:I, s:i, s:i}", "read_bytes", (json_int_t)cost->read_bytes,
				      "touched_bytes", (json_int_t)cost->touched_bytes, "resident_bytes",
				      (json_int_t)cost->resident_bytes, "major_faults", cost->major_faults,
				      "minor_faults", cost->minor_faults));
}

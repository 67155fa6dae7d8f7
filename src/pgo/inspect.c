#include "pgo/inspect.h"

#include "elf/demangle.h"
#include "pgo/merge.h"
#include "pgo/overlap.h"
#include "pgo/text.h"
#include "pgo/values.h"

#include <math.h>

static Merge *load(const char *path, GError **error)
{
	g_autoptr(GArray) inputs = inputs_new();
	inputs_add(inputs, path, 1);
	return merge_inputs(inputs, &(MergeOptions){ .trace_limit = G_MAXUINT }, error);
}

// Something to rank: a function, or a call from one of its sites.
typedef struct {
	double key;
	const Record *record;
	ValueCount call;
	guint64 site_total;
} Ranked;

static int compare_ranked(const void *a, const void *b)
{
	const Ranked *x = a;
	const Ranked *y = b;
	return x->key != y->key ? (x->key < y->key) - (x->key > y->key) : strcmp(x->record->name, y->record->name);
}

static double share_of(guint64 part, guint64 whole)
{
	return whole ? (double)part / (double)whole : 0;
}

static void show_functions(const Profile *profile, guint top, Report *report)
{
	g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(Ranked));
	FOR_EACH(const Record, record, profile->records)
		if (record_total(record) > 0)
			g_array_append_val(ranked, ((Ranked){ .key = (double)record_total(record), .record = record }));
	guint run = ranked->len;
	array_keep_first(ranked, top, compare_ranked);
	g_autoptr(Strings) names = strings_new();
	for (guint i = 0; i < ranked->len; i++)
		strings_add(names, g_array_index(ranked, Ranked, i).record->name);
	g_autoptr(Strings) readable = demangle_all(names);

	guint64 total = profile_total(profile);
	report_line(report, "%u functions, of which %u ran. Their counters add up to %" G_GUINT64_FORMAT ".",
		    profile->records->len, run, total);
	Table *table = ranked->len ? report_table(report, STRV(">share", ">counts", "`hottest functions")) : NULL;
	json_t *hottest = json_array();
	for (guint i = 0; i < ranked->len; i++) {
		guint64 count = record_total(g_array_index(ranked, Ranked, i).record);
		table_cell(table, "%.1f%%", 100 * share_of(count, total));
		table_cell(table, "%" G_GUINT64_FORMAT, count);
		table_cell(table, "%s", (const char *)readable->pdata[i]);
		json_array_append_new(hottest,
				      json_pack("{s:o, s:o, s:o}", "name", json_text(names->pdata[i]), "demangled",
						json_text(readable->pdata[i]), "count", json_count(count)));
	}
	json_object_update_new(report->json,
			       json_pack("{s:i, s:i, s:o, s:o}", "functions", profile->records->len, "functions_run",
					 run, "total_count", json_count(total), "hottest", hottest));
}

static void rank_calls(const Record *record, GArray *ranked)
{
	g_autoptr(GArray) values = values_settled(record);
	for (guint first = 0, end;
	     first < values->len && g_array_index(values, ValueCount, first).kind == VALUE_CALL_TARGET; first = end) {
		const ValueCount *site = &g_array_index(values, ValueCount, first);
		guint64 total = 0;
		for (end = first;
		     end < values->len && site[end - first].kind == site->kind && site[end - first].site == site->site;
		     end++)
			total = count_add(total, site[end - first].count, 1);
		for (guint i = 0; i < end - first; i++)
			g_array_append_val(ranked, ((Ranked){ (double)site[i].count, record, site[i], total }));
	}
}

static void show_calls(const Profile *profile, guint top, Report *report)
{
	g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(Ranked));
	FOR_EACH(const Record, record, profile->records)
		if (record->values)
			rank_calls(record, ranked);
	array_keep_first(ranked, top, compare_ranked);
	g_autoptr(Strings) names = strings_new();
	for (guint i = 0; i < ranked->len; i++) {
		const Ranked *call = &g_array_index(ranked, Ranked, i);
		const char *target = profile_name(profile, call->call.value);
		strings_add_all(names, STRV(call->record->name, target ? target : TEXT_UNKNOWN_TARGET));
	}
	g_autoptr(Strings) readable = demangle_all(names);

	Table *table =
		ranked->len ? report_table(report, STRV(">calls", ">of its site", "`hottest indirect calls")) : NULL;
	json_t *calls = json_array();
	for (size_t i = 0; i < ranked->len; i++) {
		const Ranked *call = &g_array_index(ranked, Ranked, i);
		table_cell(table, "%" G_GUINT64_FORMAT, call->call.count);
		table_cell(table, "%.0f%%", 100 * share_of(call->call.count, call->site_total));
		table_cell(table, "%s -> %s", (const char *)readable->pdata[2 * i],
			   (const char *)readable->pdata[2 * i + 1]);
		json_array_append_new(calls,
				      json_pack("{s:o, s:i, s:o, s:o}", "caller", json_text(names->pdata[2 * i]),
						"site", call->call.site, "target", json_text(names->pdata[2 * i + 1]),
						"count", json_count(call->call.count)));
	}
	json_object_set_new(report->json, "call_targets", calls);
}

bool inspect_show(const char *path, guint top, Report *report, GError **error)
{
	g_autoptr(Merge) merge = load(path, error);
	if (!merge)
		return false;
	static const char *const forms[] = { [FORM_RAW] = "raw", [FORM_INDEXED] = "indexed", [FORM_TEXT] = "text" };
	const Profile *profile = merge->profile;
	const Identity *first = &g_array_index(merge->files, Merged, 0).identity;
	g_autofree char *kind = flags_describe(profile->flags);
	g_autofree char *form = merge->files->len > 1 ? g_strdup_printf("%u files", merge->files->len)
				: first->version ? g_strdup_printf("%s version %u", forms[first->form], first->version)
						 : g_strdup(forms[first->form]);
	guint ids = g_hash_table_size(profile->binary_ids);
	report_line(report, "%s: %s; %s. Binary ids: %u. Temporal traces: %u.", path, kind, form, ids,
		    profile->traces->len);
	json_object_update_new(report->json, json_pack("{s:s, s:s, s:i, s:i}", "kind", kind, "format", form,
						       "binary_ids", ids, "traces", profile->traces->len));
	show_functions(profile, top, report);
	show_calls(profile, top, report);
	return true;
}

static int compare_movers(const void *a, const void *b)
{
	const Mover *x = a;
	const Mover *y = b;
	return x->distance != y->distance ? (x->distance < y->distance) - (x->distance > y->distance)
					  : strcmp(x->name, y->name);
}

static void show_movers(Overlap *overlap, guint top, Report *report)
{
	array_keep_first(overlap->movers, top, compare_movers);
	guint count = 0;
	g_autoptr(Strings) names = strings_new();
	for (; count < overlap->movers->len && g_array_index(overlap->movers, Mover, count).distance > 1e-9; count++)
		strings_add(names, g_array_index(overlap->movers, Mover, count).name);
	g_autoptr(Strings) readable = demangle_all(names);
	Table *table =
		count ? report_table(report, STRV(">overlap lost", ">old share", ">new share", "why", "`function"))
		      : NULL;
	json_t *moved = json_array();
	for (guint i = 0; i < count; i++) {
		const Mover *mover = &g_array_index(overlap->movers, Mover, i);
		table_cell(table, "%.2f%%", 100 * mover->distance);
		table_cell(table, "%.2f%%", 100 * mover->old_share);
		table_cell(table, "%.2f%%", 100 * mover->new_share);
		table_cell(table, "%s", mover->why);
		table_cell(table, "%s", (const char *)readable->pdata[i]);
		json_array_append_new(moved, json_pack("{s:o, s:f, s:f, s:f, s:s}", "name", json_text(mover->name),
						       "overlap_lost", mover->distance, "old_share", mover->old_share,
						       "new_share", mover->new_share, "why", mover->why));
	}
	json_object_set_new(report->json, "moved", moved);
}

bool inspect_overlap(const char *old_path, const char *new_path, guint top, Report *report, GError **error)
{
	g_autoptr(Merge) old = load(old_path, error);
	g_autoptr(Merge) new = old ? load(new_path, error) : NULL;
	if (!new)
		return false;
	g_autofree char *old_kind = flags_describe(old->profile->flags);
	g_autofree char *new_kind = flags_describe(new->profile->flags);
	if ((old->profile->flags ^ new->profile->flags) & FLAGS_OF_KIND)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s (%s) and %s (%s) are of different kinds, whose counters mean different things",
			    old_path, old_kind, new_path, new_kind);
	if (profile_total(old->profile) == 0 || profile_total(new->profile) == 0)
		return fail(error, REHONE_ERROR_INPUT, "all the counters of %s are zero",
			    profile_total(old->profile) ? new_path : old_path);

	g_auto(Overlap) overlap = overlap_measure(old->profile, new->profile);
	Table *table = report_table(report, STRV("", ">share"));
	const struct {
		const char *key;
		const char *label;
		double share;
	} rows[] = {
		{ "overlap", "overlap of the counters", overlap.counters },
		{ "call_target_overlap", "overlap of the call targets", overlap.values[VALUE_CALL_TARGET] },
		{ "memory_size_overlap", "overlap of the memory sizes", overlap.values[VALUE_MEMORY_SIZE] },
		{ "vtable_overlap", "overlap of the vtables", overlap.values[VALUE_VTABLE] },
		{ "mismatched", "new counts in functions that changed", overlap.mismatched },
		{ "only_in_new", "new counts in functions that were added", overlap.only_in_new },
		{ "only_in_old", "old counts in functions that are gone", overlap.only_in_old },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		json_object_set_new(report->json, rows[i].key, json_finite(rows[i].share));
		if (!isnan(rows[i].share)) {
			table_cell(table, "%s", rows[i].label);
			table_cell(table, "%.3f%%", 100 * rows[i].share);
		}
	}
	show_movers(&overlap, top, report);
	return true;
}

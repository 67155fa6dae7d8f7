#include "pgo/conflicts.h"

#include "base/text.h"

static Strings *files_of_kind(const Merge *merge, guint64 kind)
{
	Strings *names = strings_new();
	for (guint i = 0; i < merge->files->len; i++) {
		const Merged *file = &g_array_index(merge->files, Merged, i);
		if (file->name && !file->identity.unmarked && (file->identity.flags & FLAGS_OF_KIND) == kind)
			strings_add(names, file->name);
	}
	strings_sort(names);
	return names;
}

bool conflicts_check_kinds(const Merge *merge, GError **error)
{
	g_autoptr(GHashTable) seen = string_set_new();
	g_autoptr(Strings) kinds = strings_new();
	for (guint i = 0; i < merge->files->len; i++) {
		const Merged *file = &g_array_index(merge->files, Merged, i);
		guint64 kind = file->identity.flags & FLAGS_OF_KIND;
		if (!file->name || file->identity.unmarked || !g_hash_table_add(seen, flags_describe(kind)))
			continue;
		g_autofree char *description = flags_describe(kind);
		g_autoptr(Strings) names = files_of_kind(merge, kind);
		g_autofree char *summary = strings_summary(names);
		strings_addf(kinds, "%s: %s", description, summary);
	}
	strings_sort(kinds);
	g_autofree char *list = strings_join(kinds, "\n  ");
	return kinds->len <= 1 || fail(error, REHONE_ERROR_INPUT,
				       "the inputs are of different kinds, whose counters mean different things. Merge "
				       "each kind apart.\n  %s",
				       list);
}

static bool outweighs(const Record *a, const Record *b)
{
	if (record_total(a) != record_total(b))
		return record_total(a) > record_total(b);
	return a->counter_count != b->counter_count ? a->counter_count > b->counter_count : b->pseudo;
}

static const Record *better_rival(const Profile *profile, const Record *record)
{
	const Record *best = record;
	for (const Record *rival = hash_map_get(&profile->by_name, record->name_hash); rival; rival = rival->namesake)
		if (rival != record && rival->structure_hash == record->structure_hash && outweighs(rival, best))
			best = rival;
	return best == record ? NULL : best;
}

static char *describe(const Merge *merge, const Record *record)
{
	const char *file = g_array_index(merge->files, Merged, record->origin).name;
	return record->pseudo ? g_strdup_printf("a mark as hot or warm in %s", file)
			      : g_strdup_printf("%u counter%s in %s", record->counter_count,
						text_plural(record->counter_count), file);
}

bool conflicts_settle(Merge *merge, bool drop, GError **error)
{
	g_autoptr(Strings) conflicts = strings_new();
	// Rivals have one name.
	bool has_namesakes = merge->profile->records->len > merge->profile->by_name.count;
	FOR_EACH(Record, record, merge->profile->records) {
		const Record *rival = has_namesakes ? better_rival(merge->profile, record) : NULL;
		g_autofree char *own = rival ? describe(merge, record) : NULL;
		g_autofree char *other = rival ? describe(merge, rival) : NULL;
		if (rival)
			strings_addf(conflicts, "%s has %s, but %s", record->name, own, other);
		else if (record->sites_disagree)
			strings_addf(conflicts, "%s has different numbers of value sites or bitmap bytes",
				     record->name);
		record->dropped = rival || record->sites_disagree;
	}
	if (conflicts->len == 0)
		return true;
	strings_sort(conflicts);
	if (!drop)
		return fail(error, REHONE_ERROR_INPUT,
			    "counter count mismatch in %u of the functions: %s. The inputs are from different builds; "
			    "to leave out what "
			    "does not fit, give --drop-bad-functions",
			    conflicts->len, (const char *)conflicts->pdata[0]);
	strings_add_all(merge->bad_functions, strings_strv(conflicts));
	profile_sweep(merge->profile);
	return true;
}

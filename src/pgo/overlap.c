#include "pgo/overlap.h"

#include "pgo/values.h"

#include <math.h>

typedef struct {
	double counters;
	double values[VALUE_KIND_COUNT];
} Totals;

static Totals totals_of(const Profile *profile)
{
	Totals totals = { 0 };
	FOR_EACH(const Record, record, profile->records) {
		totals.counters += (double)record_total(record);
		for (guint i = 0; record->values && i < record->values->len; i++)
			totals.values[g_array_index(record->values, ValueCount, i).kind] +=
				(double)g_array_index(record->values, ValueCount, i).count;
	}
	return totals;
}

// The record of @profile that has the same counters as @record, or NULL.
static const Record *counterpart(const Profile *profile, const Record *record)
{
	const Record *other = profile_find(profile, record->name_hash, record->structure_hash);
	return other && other->counter_count == record->counter_count && !other->pseudo && !record->pseudo ? other
													   : NULL;
}

static void add_values(Overlap *overlap, const Record *old, const Totals *old_totals, const Record *new,
		       const Totals *new_totals)
{
	for (guint i = 0, j = 0; old->values && new->values &&i < old->values->len &&j < new->values->len;) {
		const ValueCount *a = &g_array_index(old->values, ValueCount, i);
		const ValueCount *b = &g_array_index(new->values, ValueCount, j);
		int order = values_compare(a, b);
		if (order == 0 && a->count > 0 && b->count > 0)
			overlap->values[a->kind] += fmin((double)a->count / old_totals->values[a->kind],
							 (double)b->count / new_totals->values[a->kind]);
		i += order <= 0;
		j += order >= 0;
	}
}

// Records of one name are one function to a reader.
static void add_mover(Overlap *overlap, HashMap *positions, const Record *record, Mover part)
{
	if (part.old_share + part.new_share == 0)
		return;
	guint position = GPOINTER_TO_UINT(hash_map_get(positions, record->name_hash));
	if (!position) {
		g_array_append_val(overlap->movers, ((Mover){ .name = record->name, .why = part.why }));
		hash_map_set(positions, record->name_hash, GUINT_TO_POINTER(position = overlap->movers->len));
	}
	Mover *mover = &g_array_index(overlap->movers, Mover, position - 1);
	mover->why = part.distance > mover->distance ? part.why : mover->why;
	mover->old_share += part.old_share;
	mover->new_share += part.new_share;
	mover->distance += part.distance;
}

Overlap overlap_measure(const Profile *old, const Profile *new)
{
	Totals old_totals = totals_of(old);
	Totals new_totals = totals_of(new);
	Overlap overlap = { .movers = g_array_new(FALSE, FALSE, sizeof(Mover)) };
	g_auto(HashMap) positions = { 0 };
	FOR_EACH(const Record, record, new->records) {
		const Record *before = counterpart(old, record);
		bool known = hash_map_get(&old->by_name, record->name_hash);
		Mover part = { .new_share = (double)record_total(record) / new_totals.counters,
			       .why = before  ? "counts"
				      : known ? "changed"
					      : "added" };
		double shared = 0;
		for (guint32 i = 0; before && i < record->counter_count; i++)
			shared += fmin((double)before->counters[i] / old_totals.counters,
				       (double)record->counters[i] / new_totals.counters);
		if (before) {
			part.old_share = (double)record_total(before) / old_totals.counters;
			add_values(&overlap, before, &old_totals, record, &new_totals);
		} else {
			*(known ? &overlap.mismatched : &overlap.only_in_new) += part.new_share;
		}
		overlap.counters += shared;
		part.distance = (part.old_share + part.new_share) / 2 - shared;
		add_mover(&overlap, &positions, record, part);
	}
	FOR_EACH(const Record, record, old->records) {
		if (counterpart(new, record))
			continue;
		bool known = hash_map_get(&new->by_name, record->name_hash);
		double share = (double)record_total(record) / old_totals.counters;
		overlap.only_in_old += known ? 0 : share;
		add_mover(&overlap, &positions, record,
			  (Mover){ .old_share = share, .distance = share / 2, .why = known ? "changed" : "gone" });
	}
	for (size_t kind = 0; kind < VALUE_KIND_COUNT; kind++)
		if (old_totals.values[kind] + new_totals.values[kind] == 0)
			overlap.values[kind] = NAN;

	return overlap;
}

void overlap_clear(Overlap *overlap)
{
	g_clear_pointer(&overlap->movers, g_array_unref);
}

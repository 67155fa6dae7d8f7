#include "order/verify.h"

#include "order/match.h"

// Marks the longest run of @indices, not necessarily adjacent, that rises.
static void mark_longest_rise(const guint *indices, guint count, bool *in_rise)
{
	g_autofree guint *ends = g_new(guint, count); // For each length, the position at which the lowest rise ends.
	g_autofree guint *previous = g_new(guint, count);
	guint longest = 0;
	for (guint i = 0; i < count; i++) {
		guint low = 0;
		for (guint high = longest; low < high;) {
			guint middle = low + (high - low) / 2;
			if (indices[ends[middle]] < indices[i])
				low = middle + 1;
			else
				high = middle;
		}
		previous[i] = low ? ends[low - 1] : G_MAXUINT;
		ends[low] = i;
		longest = MAX(longest, low + 1);
	}
	for (guint i = longest ? ends[longest - 1] : G_MAXUINT; i != G_MAXUINT; i = previous[i])
		in_rise[i] = true;
}

// Whether the nearest function in direction @step, aliases apart, is listed or is not there.
static bool neighbour_is_listed(const GArray *functions, const bool *listed, guint index, int step)
{
	guint64 address = g_array_index(functions, Function, index).address;
	while (index < functions->len && g_array_index(functions, Function, index).address == address)
		index += (guint)step;
	return index >= functions->len || listed[index];
}

Placement order_verify(const Strings *names, const Binary *binary)
{
	g_autoptr(Match) match = match_order(names, binary);
	const GArray *functions = match->functions;
	const guint *indices = (const guint *)(void *)match->listed->data;
	guint count = match->listed->len;
	g_autofree bool *in_sequence = g_new0(bool, count);
	mark_longest_rise(indices, count, in_sequence);

	g_autofree bool *listed = g_new0(bool, functions->len);
	for (guint i = 0; i < count; i++)
		for (guint alias = indices[i];
		     alias < functions->len &&
		     g_array_index(functions, Function, alias).address == match_function(match, i)->address;
		     alias++)
			listed[alias] = true;

	Placement placement = { .names = names->len, .missing = match->missing };
	for (guint i = 0; i < count; i++) {
		guint64 size = match_function(match, i)->size;
		placement.found_bytes += size;
		if (in_sequence[i] && (count == 1 || neighbour_is_listed(functions, listed, indices[i], -1) ||
				       neighbour_is_listed(functions, listed, indices[i], +1)))
			placement.placed_bytes += size;
	}
	return placement;
}

double placement_share(const Placement *placement)
{
	if (placement->found_bytes == 0)
		return 0;
	double found = 1 - (double)placement->missing / placement->names;
	return found * (double)placement->placed_bytes / (double)placement->found_bytes;
}

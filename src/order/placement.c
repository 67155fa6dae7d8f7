#include "order/placement.h"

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

// The output section that holds most of @functions, if the linker has split code by the prefix of its sections.
static const char *main_section_if_split(const Program *program, const Units *functions)
{
	static const char *const split_sections[] = { ".text.hot",  ".text.unlikely", ".text.startup",
						      ".text.exit", ".text.split",    NULL };
	g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
	const char *most = NULL;
	guint most_count = 0;
	bool split = false;
	for (guint i = 0; i < functions->len; i++) {
		char *section = (char *)program_unit(program, units_at(functions, i))->output_section;
		guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, section)) + 1;
		g_hash_table_insert(counts, section, GUINT_TO_POINTER(count));
		most = count > most_count ? section : most;
		most_count = MAX(most_count, count);
		split |= g_strv_contains(split_sections, section);
	}
	return split ? most : NULL;
}

static bool is_beside_listed(const Program *program, const bool *listed, guint unit)
{
	return (unit > 0 && listed[unit - 1]) || (unit + 1 < program->units->len && listed[unit + 1]);
}

// The C runtime's few functions share one section, whatever the program is compiled with.
static bool is_of_runtime(const Symbol *symbol)
{
	return g_str_equal(symbol->name, "_start") || g_strcmp0(symbol->source, "crtstuff.c") == 0;
}

static Units *movable_functions(const Program *program, const Visit *visit)
{
	g_autoptr(Units) all = visit_functions(program, visit);
	Units *movable = units_new();
	for (guint i = 0; i < all->len; i++) {
		const Unit *unit = program_unit(program, units_at(all, i));
		if (unit->movable && !is_of_runtime(program_symbol(program, unit, 0)))
			units_add(movable, units_at(all, i));
	}
	return movable;
}

void placement_add(Placement *placement, const Program *program, const Visit *visit,
		   Strings *const examples[FATE_COUNT])
{
	g_autoptr(Units) functions = movable_functions(program, visit);
	g_autofree bool *in_sequence = g_new0(bool, functions->len);
	mark_longest_rise((const guint *)(void *)functions->data, functions->len, in_sequence);
	g_autofree bool *listed = g_new0(bool, program->units->len);
	for (guint i = 0; i < visit->calls->len; i++)
		listed[g_array_index(visit->calls, Use, i).unit] = true;
	const char *main_section = main_section_if_split(program, functions);

	for (guint i = 0; i < functions->len; i++) {
		const Unit *unit = program_unit(program, units_at(functions, i));
		bool placed = in_sequence[i] &&
			      (functions->len == 1 || is_beside_listed(program, listed, units_at(functions, i)));
		Fate fate = main_section && !g_str_equal(unit->output_section, main_section) ? FATE_SPLIT_OFF
			    : placed							     ? FATE_PLACED
											     : FATE_NOT_MOVED;
		placement->counts[fate]++;
		placement->bytes[fate] += unit->size;
		if (examples && fate != FATE_PLACED)
			strings_add(examples[fate], program_symbol(program, unit, 0)->name);
	}
	placement->counts[FATE_MISSING] += visit->missing->len;
	placement->bytes[FATE_MISSING] +=
		units_bytes(program, functions) * visit->missing->len / MAX(visit->names - visit->missing->len, 1);
	if (examples)
		strings_add_all(examples[FATE_MISSING], strings_strv(visit->missing));
}

guint placement_entries(const Placement *placement)
{
	guint entries = 0;
	for (size_t fate = 0; fate < FATE_COUNT; fate++)
		entries += placement->counts[fate];
	return entries;
}

double placement_share(const Placement *placement)
{
	guint64 bytes = 0;
	for (size_t fate = 0; fate < FATE_COUNT; fate++)
		bytes += placement->bytes[fate];
	return bytes ? (double)placement->bytes[FATE_PLACED] / (double)bytes : 0;
}

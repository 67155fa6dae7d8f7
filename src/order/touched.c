#include "order/touched.h"

// The evidence that a unit which overlaps a touched page was read.
typedef enum {
	SIGN_NONE,
	SIGN_STARTS_HERE, // Tables are read from their start more often than not.
	SIGN_POINTED_AT, // By data.
	SIGN_CERTAIN_ENOUGH, // It is small, it covers the page, or code that ran refers to it.
} Sign;

static int compare_extents(const void *a, const void *b)
{
	guint64 x = ((const Extent *)a)->address;
	guint64 y = ((const Extent *)b)->address;
	return (x > y) - (x < y);
}

void touched_settle(GArray *extents)
{
	g_array_sort(extents, compare_extents);
	guint kept = 0;
	for (guint i = 0; i < extents->len; i++)
		if (kept == 0 ||
		    compare_extents(&g_array_index(extents, Extent, kept - 1), &g_array_index(extents, Extent, i)) != 0)
			g_array_index(extents, Extent, kept++) = g_array_index(extents, Extent, i);
	g_array_set_size(extents, kept);
}

static guint8 *signs_from_references(const Program *program, const References *references, const Units *called)
{
	guint8 *signs = g_new0(guint8, program->units->len);
	for (guint unit = 0; unit < program->units->len; unit++)
		FOR_EACH_REFERENCE(reference, references, unit)
			if (program_unit(program, unit)->kind != UNIT_CODE)
				signs[reference->unit] = SIGN_POINTED_AT;
	for (guint i = 0; i < called->len; i++)
		FOR_EACH_REFERENCE(reference, references, units_at(called, i))
			signs[reference->unit] = SIGN_CERTAIN_ENOUGH;
	return signs;
}

static Sign sign_for(const Unit *unit, const Extent *page, Sign known)
{
	bool covers = unit->address <= page->address && unit->address + unit->size >= page->address + page->size;
	// Padding is no explanation for a touched page.
	bool padding = !unit->movable && unit->size <= 64;
	if (covers || (unit->size <= page->size && !padding))
		return SIGN_CERTAIN_ENOUGH;
	return known == SIGN_NONE && !padding && unit->address >= page->address ? SIGN_STARTS_HERE : known;
}

Units *touched_units(const Program *program, const References *references, const Units *called, const GArray *extents)
{
	g_autofree guint8 *signs = signs_from_references(program, references, called);
	g_autofree bool *read = g_new0(bool, program->units->len);
	for (guint i = 0; i < extents->len; i++) {
		const Extent *page = &g_array_index(extents, Extent, i);
		guint first = program_unit_from(program, page->address);
		guint end = first;
		Sign best = SIGN_NONE;
		for (; end < program->units->len && program_unit(program, end)->address < page->address + page->size;
		     end++)
			best = MAX(best, sign_for(program_unit(program, end), page, signs[end]));
		for (guint unit = first; unit < end; unit++)
			read[unit] |= sign_for(program_unit(program, unit), page, signs[unit]) == best;
	}
	Units *units = units_new();
	for (guint unit = 0; unit < program->units->len; unit++)
		if (read[unit] && program_unit(program, unit)->kind == UNIT_CONSTANT)
			units_add(units, unit);
	return units;
}

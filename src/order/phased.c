#include "order/phased.h"

#include <math.h>

const char *const phase_class_names[CLASS_COUNT] = { "startup", "common", "interaction" };
const double phase_class_limits[CLASS_COUNT] = { 1.5, 1.75, 2.5 };

// The places in the order. Functions that became common go at the end of it that they came from.
typedef enum {
	PLACE_NONE,
	PLACE_STARTUP,
	PLACE_FROM_STARTUP,
	PLACE_COMMON,
	PLACE_FROM_INTERACTION,
	PLACE_INTERACTION,
} Place;

// By the bits of the phases in which a function is called.
static const Place place_by_phases[] = { PLACE_NONE, PLACE_STARTUP, PLACE_INTERACTION, PLACE_COMMON };

static PhaseClass class_of(Place place)
{
	return place == PLACE_STARTUP ? CLASS_STARTUP : place == PLACE_INTERACTION ? CLASS_INTERACTION : CLASS_COMMON;
}

// Adds to @phases, and lists in @order the functions that are new to it. A NULL @process is any.
static void note_phases(const Visit *visit, const char *process, guint8 *phases, Units *order)
{
	for (guint i = 0; i < visit->calls->len; i++) {
		const Use *call = &g_array_index(visit->calls, Use, i);
		if (process && call->process != process)
			continue;
		if (!phases[call->unit])
			units_add(order, call->unit);
		phases[call->unit] |= (guint8)(1 << call->phase);
	}
}

static GPtrArray *process_types(const GPtrArray *visits)
{
	GPtrArray *types = g_ptr_array_new();
	FOR_EACH(const Visit, visit, visits) {
		for (guint i = 0; i < visit->calls->len; i++) {
			const char *type = g_array_index(visit->calls, Use, i).process;
			if (!g_ptr_array_find(types, type, NULL))
				g_ptr_array_insert(types, g_str_equal(type, "browser") ? 0 : -1, (void *)type);
		}
	}
	return types;
}

static Place reconcile(Place earlier, Place later, bool for_memory)
{
	if (!for_memory || earlier == later || class_of(earlier) == CLASS_COMMON)
		return earlier;
	return earlier == PLACE_STARTUP ? PLACE_FROM_STARTUP : PLACE_FROM_INTERACTION;
}

static int compare_places(const void *a, const void *b, void *places)
{
	return ((const guint8 *)places)[*(const guint *)a] - ((const guint8 *)places)[*(const guint *)b];
}

static void measure_instability(const Program *program, const GPtrArray *visits, PhaseSizes *sizes)
{
	guint count = program->units->len;
	g_autofree guint *runs = g_new0(guint, (size_t)count * CLASS_COUNT);
	FOR_EACH(const Visit, visit, visits) {
		g_autofree guint8 *phases = g_new0(guint8, count);
		g_autoptr(Units) called = units_new();
		note_phases(visit, NULL, phases, called);
		for (guint i = 0; i < called->len; i++)
			runs[(size_t)units_at(called, i) * CLASS_COUNT +
			     class_of(place_by_phases[phases[units_at(called, i)]])]++;
	}
	for (size_t class = 0; class < CLASS_COUNT; class ++) {
		double in_any = 0;
		double in_all = 0;
		for (guint unit = 0; unit < count; unit++) {
			guint in_runs = runs[(size_t)unit * CLASS_COUNT + class];
			in_any += in_runs > 0 ? (double)program_unit(program, unit)->size : 0;
			in_all += in_runs == visits->len ? (double)program_unit(program, unit)->size : 0;
		}
		sizes->instability[class] = visits->len < 2 || in_any == 0 ? NAN
					    : in_all > 0		   ? in_any / in_all
									   : INFINITY;
	}
}

Units *phased_order(const Program *program, const GPtrArray *visits, bool for_memory, PhaseSizes *sizes)
{
	Units *order = units_new();
	g_autofree guint8 *places = g_new0(guint8, program->units->len);
	g_autoptr(GPtrArray) types = process_types(visits);
	FOR_EACH(const char, type, types) {
		g_autofree guint8 *phases = g_new0(guint8, program->units->len);
		g_autoptr(Units) called = units_new();
		FOR_EACH(const Visit, visit, visits)
			note_phases(visit, type, phases, called);
		for (guint i = 0; i < called->len; i++) {
			guint unit = units_at(called, i);
			if (!places[unit])
				units_add(order, unit);
			Place own = place_by_phases[phases[unit]];
			places[unit] = (guint8)(places[unit] ? reconcile(places[unit], own, for_memory) : own);
		}
	}
	g_array_sort_with_data(order, compare_places, places);

	*sizes = (PhaseSizes){ 0 };
	for (guint i = 0; i < order->len; i++)
		sizes->bytes[class_of(places[units_at(order, i)])] += program_unit(program, units_at(order, i))->size;
	measure_instability(program, visits, sizes);
	return order;
}

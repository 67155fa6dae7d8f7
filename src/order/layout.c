#include "order/layout.h"

#include "order/chromium.h"
#include "order/likely.h"

enum {
	SIGNATURE_BITS = 64,
	// The alignment of a unit is not known, but it divides its address, and is seldom more than this.
	USUAL_ALIGNMENT = 16,
};

static void move_anchor(Units *code, const Survey *survey, const char *name, bool first)
{
	g_autoptr(Units) found = units_new();
	name_index_exact(survey->names, name, NULL, found);
	if (found->len == 0)
		return;
	for (guint i = code->len; i-- > 0;)
		if (units_at(code, i) == units_at(found, 0))
			g_array_remove_index(code, i);
	g_array_insert_vals(code, first ? 0 : code->len, found->data, 1);
}

Layout *layout_new(const Survey *survey, Units *traced_code)
{
	move_anchor(traced_code, survey, CHROMIUM_FIRST_ANCHOR, true);
	move_anchor(traced_code, survey, CHROMIUM_LAST_ANCHOR, false);
	Layout *layout = g_new(Layout, 1);
	*layout = (Layout){ { traced_code, traced_code->len }, { units_new(), 0 } };
	return layout;
}

void layout_free(Layout *layout)
{
	g_array_unref(layout->code.units);
	g_array_unref(layout->data.units);
	g_free(layout);
}

static int heavier_first(const void *a, const void *b)
{
	double x = (*(const Visit *const *)a)->weight;
	double y = (*(const Visit *const *)b)->weight;
	return (x < y) - (x > y);
}

static GPtrArray *by_weight(const GPtrArray *visits)
{
	GPtrArray *sorted = g_ptr_array_new();
	g_ptr_array_extend(sorted, (GPtrArray *)visits, NULL, NULL);
	g_ptr_array_sort(sorted, heavier_first);
	return sorted;
}

Units *layout_first_touch(const Program *program, const GPtrArray *visits)
{
	g_autoptr(GPtrArray) sorted = by_weight(visits);
	g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Use));
	FOR_EACH(const Visit, visit, sorted)
		g_array_append_vals(calls, visit->calls->data, visit->calls->len);
	return visit_functions(program, &(Visit){ .calls = calls });
}

// For each unit, a bit for each visit that calls it at start-up. The heaviest has the top bit.
static guint64 *signatures_of(const Program *program, const GPtrArray *visits)
{
	g_autoptr(GPtrArray) sorted = by_weight(visits);
	guint64 *signatures = g_new0(guint64, program->units->len);
	for (guint v = 0; v < MIN(sorted->len, SIGNATURE_BITS); v++) {
		const GArray *calls = ((const Visit *)sorted->pdata[v])->calls;
		for (guint i = 0; i < calls->len; i++)
			if (g_array_index(calls, Use, i).phase == 0)
				signatures[g_array_index(calls, Use, i).unit] |= G_GUINT64_CONSTANT(1)
										 << (SIGNATURE_BITS - 1 - v);
	}
	return signatures;
}

// Neighbours in the order of a Gray code differ in one visit, so each visit gets few, long stretches.
static guint64 gray_rank(guint64 signature)
{
	for (unsigned shift = 1; shift < SIGNATURE_BITS; shift *= 2)
		signature ^= signature >> shift;
	return signature;
}

static int compare_by_gray_rank(const void *a, const void *b, void *signatures)
{
	guint64 x = gray_rank(((const guint64 *)signatures)[*(const guint *)a]);
	guint64 y = gray_rank(((const guint64 *)signatures)[*(const guint *)b]);
	return (x < y) - (x > y);
}

// What all the visits use comes first, so that each reads a prefix and a few stretches.
static int compare_by_popularity(const void *a, const void *b, void *signatures)
{
	int more = __builtin_popcountll(((const guint64 *)signatures)[*(const guint *)b]) -
		   __builtin_popcountll(((const guint64 *)signatures)[*(const guint *)a]);
	return more ? more : compare_by_gray_rank(a, b, signatures);
}

static guint64 predicted_bytes(const Program *program, const GPtrArray *visits, const CostModel *model, Units *code)
{
	g_autoptr(Units) no_data = units_new();
	g_autofree guint64 *addresses =
		layout_addresses(program, &(Layout){ { code, code->len }, { no_data, 0 } }, false);
	g_auto(Cost) cost = cost_predict_mean(model, visits, addresses);
	return cost.read_bytes;
}

Units *layout_least_cost(const Survey *survey, const GPtrArray *visits, const CostModel *model)
{
	const Program *program = survey->program;
	g_autoptr(Units) first_touch = layout_first_touch(program, visits);
	g_autofree guint64 *signatures = signatures_of(program, visits);
	g_autoptr(Units) best = g_array_ref(first_touch);
	guint64 least = visits->len > 1 ? predicted_bytes(program, visits, model, best) : 0;
	static const GCompareDataFunc groupings[] = { compare_by_gray_rank, compare_by_popularity };
	for (size_t i = 0; visits->len > 1 && i < G_N_ELEMENTS(groupings); i++) {
		// The sort is stable, so each group stays in the order of first calls.
		g_autoptr(Units) grouped = g_array_copy(first_touch);
		g_array_sort_with_data(grouped, groupings[i], signatures);
		guint64 bytes = predicted_bytes(program, visits, model, grouped);
		if (bytes < least) {
			least = bytes;
			g_array_unref(best);
			best = g_steal_pointer(&grouped);
		}
	}
	return g_steal_pointer(&best);
}

void layout_add_traced_data(Layout *layout, const Program *program, const GPtrArray *visits)
{
	g_autofree bool *read = g_new0(bool, program->units->len);
	FOR_EACH(const Visit, visit, visits)
		for (guint i = 0; i < visit->constants->len; i++)
			read[units_at(visit->constants, i)] = true;
	for (guint unit = 0; unit < program->units->len; unit++)
		if (read[unit] && program_unit(program, unit)->movable)
			units_add(layout->data.units, unit);
	layout->data.traced = layout->data.units->len;
}

void layout_add_likely(Layout *layout, const Survey *survey, const Machine *machine)
{
	const Program *program = survey->program;
	g_autofree bool *traced = g_new0(bool, program->units->len);
	for (guint i = 0; i < layout->code.traced; i++)
		traced[units_at(layout->code.units, i)] = true;
	for (guint i = 0; i < layout->data.traced; i++)
		traced[units_at(layout->data.units, i)] = true;
	g_autofree float *chances = likely_chances(survey, traced);
	likely_append(program, chances, traced, UNIT_CODE, machine, layout->code.units);
	likely_append(program, chances, traced, UNIT_CONSTANT, machine, layout->data.units);
}

typedef struct {
	const Program *program;
	guint64 *addresses; // 0 until placed.
	guint64 next;
} Packer;

static void place(Packer *packer, guint index)
{
	const Unit *unit = program_unit(packer->program, index);
	guint64 alignment = (unit->address | USUAL_ALIGNMENT) & -(unit->address | USUAL_ALIGNMENT);
	packer->addresses[index] = packer->next + -packer->next % alignment;
	packer->next = packer->addresses[index] + unit->size;
}

static bool takes_part(const Unit *unit, UnitKind kind)
{
	return unit->kind == kind && (unit->movable || kind == UNIT_CONSTANT);
}

static void pack(Packer *packer, const Sequence *sequence, UnitKind kind, bool last)
{
	const Program *program = packer->program;
	g_autofree bool *listed = g_new0(bool, program->units->len);
	for (guint i = 0; i < sequence->units->len; i++)
		listed[units_at(sequence->units, i)] = true;
	for (guint unit = program->units->len; unit-- > 0;)
		if (takes_part(program_unit(program, unit), kind))
			packer->next = program_unit(program, unit)->address;

	for (guint unit = 0; last && unit < program->units->len; unit++)
		if (takes_part(program_unit(program, unit), kind) && program_unit(program, unit)->movable &&
		    !listed[unit])
			place(packer, unit);
	for (guint i = 0; i < sequence->units->len; i++) {
		guint unit = units_at(sequence->units, last ? sequence->units->len - 1 - i : i);
		if (program_unit(program, unit)->movable)
			place(packer, unit);
	}
	for (guint unit = 0; unit < program->units->len; unit++)
		if (takes_part(program_unit(program, unit), kind) && !packer->addresses[unit])
			place(packer, unit);
}

guint64 *layout_addresses(const Program *program, const Layout *layout, bool data_last)
{
	Packer packer = { program, g_new0(guint64, program->units->len), 0 };
	pack(&packer, &layout->code, UNIT_CODE, false);
	if (layout->data.units->len > 0)
		pack(&packer, &layout->data, UNIT_CONSTANT, data_last);
	for (guint unit = 0; unit < program->units->len; unit++)
		if (!packer.addresses[unit])
			packer.addresses[unit] = program_unit(program, unit)->address;
	return packer.addresses;
}

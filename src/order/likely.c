#include "order/likely.h"

#include <math.h>

// The signs that an untraced unit is near to what ran.
typedef enum {
	// The traced share of its neighbours in the linker's own layout: its class, its file and its library.
	NEAR_CLASS,
	NEAR_FILE,
	NEAR_LIBRARY,
	CALLED, // How strongly the traced code leads to it by calls,
	POINTED_AT, // and by pointers, such as those of the vtables that it uses.
	SIBLINGS, // The traced share of the table that points at it.
	CALLS_TRACED, // The traced share of what it refers to.
	SIZE,
	SIGN_COUNT,
} Sign;

static const guint neighbourhoods[] = { [NEAR_CLASS] = 4, [NEAR_FILE] = 48, [NEAR_LIBRARY] = 768 };

static const float weights[SIGN_COUNT + 1] = { 0.3F, 0.3F, 0.3F, 0.5F, 0.3F, 0.3F, 0.3F, 0, 2 };

typedef struct {
	const Program *program;
	const References *references;
	const bool *traced;
	float (*signs)[SIGN_COUNT];
} Evidence;

static void add_neighbours(const Evidence *evidence)
{
	guint count = evidence->program->units->len;
	g_autofree guint *traced_before = g_new0(guint, count + 1);
	for (guint unit = 0; unit < count; unit++)
		traced_before[unit + 1] = traced_before[unit] + evidence->traced[unit];
	for (guint unit = 0; unit < count; unit++) {
		for (size_t sign = 0; sign < G_N_ELEMENTS(neighbourhoods); sign++) {
			guint first = unit - MIN(unit, neighbourhoods[sign]);
			guint end = MIN(unit + neighbourhoods[sign] + 1, count);
			evidence->signs[unit][sign] =
				(float)(traced_before[end] - traced_before[first]) / (float)(end - first);
		}
	}
}

static void add_shares(const Evidence *evidence)
{
	for (guint unit = 0; unit < evidence->program->units->len; unit++) {
		guint functions = 0;
		guint traced = 0;
		FOR_EACH_REFERENCE(reference, evidence->references, unit)
		{
			bool code = program_unit(evidence->program, reference->unit)->kind == UNIT_CODE;
			functions += code;
			traced += code && evidence->traced[reference->unit];
		}
		float share = ((float)traced + 0.5F) / ((float)functions + 1);
		evidence->signs[unit][CALLS_TRACED] = share;
		FOR_EACH_REFERENCE(reference, evidence->references, unit)
		if (program_unit(evidence->program, unit)->kind != UNIT_CODE && traced > 0)
			evidence->signs[reference->unit][SIBLINGS] =
				fmaxf(evidence->signs[reference->unit][SIBLINGS], share);
	}
}

static void add_flow(const Evidence *evidence)
{
	const Program *program = evidence->program;
	guint count = program->units->len;
	g_autofree float *reach = g_new(float, count);
	for (guint unit = 0; unit < count; unit++)
		reach[unit] = evidence->traced[unit];
	for (int step = 0; step < 6; step++) {
		for (guint unit = 0; unit < count; unit++)
			evidence->signs[unit][CALLED] = evidence->signs[unit][POINTED_AT] = 0;
		for (guint unit = 0; unit < count; unit++) {
			if (reach[unit] < 1e-5F)
				continue;
			float fan_out =
				(float)(evidence->references->first[unit + 1] - evidence->references->first[unit]);
			float strength = reach[unit] * 0.5F / sqrtf(1 + fan_out / 16);
			FOR_EACH_REFERENCE(reference, evidence->references, unit)
			{
				float *sign = &evidence->signs[reference->unit][reference->call ? CALLED : POINTED_AT];
				*sign += (1 - *sign) * (program_unit(program, reference->unit)->kind == UNIT_VARIABLE
								? reach[unit]
								: strength);
			}
		}
		for (guint unit = 0; unit < count; unit++)
			if (!evidence->traced[unit])
				reach[unit] = 1 - (1 - evidence->signs[unit][CALLED]) *
							  (1 - evidence->signs[unit][POINTED_AT]);
	}
}

float *likely_chances(const Survey *survey, const bool *traced)
{
	const Program *program = survey->program;
	guint count = program->units->len;
	g_autofree void *storage = g_malloc0_n(count, sizeof(float[SIGN_COUNT]));
	Evidence evidence = { program, survey->references, traced, storage };
	add_neighbours(&evidence);
	add_shares(&evidence);
	add_flow(&evidence);
	float *chances = g_new(float, count);
	for (guint unit = 0; unit < count; unit++) {
		evidence.signs[unit][SIZE] = (float)program_unit(program, unit)->size;
		float odds = weights[SIGN_COUNT];
		for (size_t sign = 0; sign < SIGN_COUNT; sign++)
			odds += weights[sign] * logf(evidence.signs[unit][sign] + 1e-3F);
		chances[unit] = 1 / (1 + expf(-odds));
	}
	return chances;
}

void likely_append(const Program *program, const float *chances, const bool *traced, UnitKind kind,
		   const Machine *machine, Units *sequence)
{
	for (int tier = 0; tier < 12; tier++) {
		for (guint index = 0; index < program->units->len; index++) {
			const Unit *unit = program_unit(program, index);
			float per_window = chances[index] * (float)machine->read_ahead / (float)MAX(unit->size, 16);
			int own = (int)fmaxf(0, 8 - log2f(per_window));
			if (!traced[index] && unit->kind == kind && unit->movable && own == tier)
				units_add(sequence, index);
		}
	}
}

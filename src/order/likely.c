#include "order/likely.h"

#include <math.h>

// The signs that an untraced unit is near to what ran. Each is a logarithm.
typedef enum {
	// The traced share of its neighbours in the linker's own layout.
	NEAR_FILE,
	NEAR_LIBRARY,
	REACH, // How strongly the traced code leads to it, by calls and through tables.
	TRACED_USERS, // The number of traced units that refer to it.
	RARE_HELPERS, // It refers to traced functions that few others do, and so is their kin.
	SIZE,
	FAN_OUT,
	SIGN_COUNT,
} Sign;

// A logistic regression for each kind of unit; the last weight is the bias. docs/order.md says how they were fitted.
static const float weights[][SIGN_COUNT + 1] = {
	[UNIT_CODE] = { 0.22F, 0.13F, 0.35F, 0.46F, 0.15F, 0.37F, -0.38F, -3.11F },
	[UNIT_CONSTANT] = { 0.16F, 0.47F, 0.17F, -0.03F, 0.31F, 0.06F, 0.00F, -0.05F },
};

static const guint neighbourhoods[] = { [NEAR_FILE] = 96, [NEAR_LIBRARY] = 768 };

enum {
	REACH_STEPS = 8,
	// Each tier is a quarter as likely, byte for byte, as the one before. Finer ones would predict better but
	// tear apart more of the neighbours that are used together.
	TIER_COUNT = 5,
	TIER_BITS = 2,
	// The first tier is of units that fill a read-ahead window with at least 2^(this - TIER_BITS) expected uses.
	TOP_TIER_BITS = 9,
};

typedef struct {
	const Program *program;
	const References *references;
	const bool *traced;
	float (*signs)[SIGN_COUNT];
} Evidence;

static float fan_out(const Evidence *evidence, guint unit)
{
	return (float)(evidence->references->first[unit + 1] - evidence->references->first[unit]);
}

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
			float traced = (float)(traced_before[end] - traced_before[first]);
			evidence->signs[unit][sign] = logf((traced + 0.5F) / (float)(end - first));
		}
	}
}

static void add_degrees(const Evidence *evidence)
{
	const Program *program = evidence->program;
	g_autofree guint *users = g_new0(guint, program->units->len);
	g_autofree guint *traced_users = g_new0(guint, program->units->len);
	for (guint unit = 0; unit < program->units->len; unit++) {
		FOR_EACH_REFERENCE(reference, evidence->references, unit) {
			users[reference->unit]++;
			traced_users[reference->unit] += evidence->traced[unit];
		}
	}
	for (guint unit = 0; unit < program->units->len; unit++) {
		float rarity = 0.003F;
		FOR_EACH_REFERENCE(reference, evidence->references, unit)
			if (evidence->traced[reference->unit] &&
			    program_unit(program, reference->unit)->kind == UNIT_CODE)
				rarity += 1 / (1 + (float)users[reference->unit]);
		float *signs = evidence->signs[unit];
		signs[TRACED_USERS] = log1pf((float)traced_users[unit]);
		signs[RARE_HELPERS] = logf(rarity);
		signs[SIZE] = logf((float)program_unit(program, unit)->size + 8);
		signs[FAN_OUT] = log1pf(fan_out(evidence, unit));
	}
}

// A unit passes on half of its reach, and less if it refers to many. A table of pointers gets all of it.
static void add_reach(const Evidence *evidence)
{
	const Program *program = evidence->program;
	guint count = program->units->len;
	g_autofree float *reach = g_new0(float, count);
	g_autofree float *next = g_new(float, count);
	for (int step = 0; step < REACH_STEPS; step++) {
		memset(next, 0, count * sizeof *next);
		for (guint unit = 0; unit < count; unit++) {
			float own = evidence->traced[unit] ? 1 : reach[unit];
			float passed = own * 0.5F / sqrtf(1 + fan_out(evidence, unit) / 16);
			FOR_EACH_REFERENCE(reference, evidence->references, unit) {
				bool table = program_unit(program, reference->unit)->kind == UNIT_VARIABLE;
				next[reference->unit] += (1 - next[reference->unit]) * (table ? own : passed);
			}
		}
		memcpy(reach, next, count * sizeof *next);
	}
	for (guint unit = 0; unit < count; unit++)
		evidence->signs[unit][REACH] = logf(reach[unit] + 1e-4F);
}

float *likely_chances(const Survey *survey, const bool *traced)
{
	const Program *program = survey->program;
	guint count = program->units->len;
	g_autofree void *storage = g_malloc0_n(count, sizeof(float[SIGN_COUNT]));
	Evidence evidence = { program, survey->references, traced, storage };
	add_neighbours(&evidence);
	add_degrees(&evidence);
	add_reach(&evidence);
	float *chances = g_new(float, count);
	for (guint unit = 0; unit < count; unit++) {
		const float *weight =
			weights[program_unit(program, unit)->kind == UNIT_CODE ? UNIT_CODE : UNIT_CONSTANT];
		float odds = weight[SIGN_COUNT];
		for (size_t sign = 0; sign < SIGN_COUNT; sign++)
			odds += weight[sign] * evidence.signs[unit][sign];
		chances[unit] = 1 / (1 + expf(-odds));
	}
	return chances;
}

void likely_append(const Program *program, const float *chances, const bool *traced, UnitKind kind,
		   const Machine *machine, Units *sequence)
{
	for (int tier = 0; tier < TIER_COUNT; tier++) {
		for (guint index = 0; index < program->units->len; index++) {
			const Unit *unit = program_unit(program, index);
			if (traced[index] || unit->kind != kind || !unit->movable)
				continue;
			float uses_per_window =
				chances[index] * (float)machine->read_ahead / (float)MAX(unit->size, 16);
			if ((int)CLAMP((float)TOP_TIER_BITS - log2f(uses_per_window), 0, 64) / TIER_BITS == tier)
				units_add(sequence, index);
		}
	}
}

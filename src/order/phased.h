// Chromium's phased order: what only start-up calls, then what both phases call, then what only interaction calls.
#pragma once

#include "order/visit.h"

typedef enum {
	CLASS_STARTUP,
	CLASS_COMMON,
	CLASS_INTERACTION,
	CLASS_COUNT,
} PhaseClass;

extern const char *const phase_class_names[CLASS_COUNT];
// The instability above which Chromium did not trust its runs.
extern const double phase_class_limits[CLASS_COUNT];

typedef struct {
	guint64 bytes[CLASS_COUNT];
	// The bytes that any run has in a class, over those that every run has. NaN with one run, or an empty class.
	double instability[CLASS_COUNT];
} PhaseSizes;

// Where types of process disagree about a function, the first type decides. With @for_memory it becomes common.
Units *phased_order(const Program *program, const GPtrArray *visits, bool for_memory, PhaseSizes *sizes);

// A trace, carried over to the units of one program.
#pragma once

#include "order/names.h"
#include "order/references.h"
#include "order/trace.h"

typedef struct {
	guint unit;
	const char *process; // Interned.
	guint phase;
} Use;

// Bytes of a unit that were read.
typedef struct {
	guint unit;
	guint64 offset;
	guint64 size;
} Span;

typedef struct {
	double weight;
	GArray *calls; // Use, in order. A function recurs for each type of process and each phase.
	Units *constants; // Those that were read.
	guint listed_constants; // So many of them, at the start, the trace names. The others are inferred.
	GArray *reads; // Span: what was read of those, and of data that cannot move.
	bool same_build;
	guint names; // In the trace.
	guint renamed; // Found only under a related name.
	Strings *missing;
} Visit;

// What visits are made for and with.
typedef struct {
	const Program *program;
	NameIndex *names;
	References *references;
	char *code_hash;
} Survey;

Survey *survey_new(const Program *program);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

typedef enum {
	CLONES_NEVER, // A name stands for one function.
	CLONES_IF_CHANGED, // And for its .part, .isra and .constprop copies, if the program has changed since.
	CLONES_ALWAYS,
} Clones;

Visit *visit_new(const Survey *survey, const Trace *trace, Clones clones);
void visit_free(Visit *visit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Visit, visit_free)

// A Visit for each Trace.
GPtrArray *visits_new(const Survey *survey, const GPtrArray *traces, Clones clones);

// Each function once, in the order of its first call, with those of start-up before those of interaction.
Units *visit_functions(const Program *program, const Visit *visit);
// Fails with REHONE_ERROR_INPUT if fewer than half of the trace's names were found.
bool visit_check(const Visit *visit, const Trace *trace, const Program *program, GError **error);

// Predicts a cold start, by playing its accesses to the file against the kernel's rules for reading ahead.
#pragma once

#include "order/machine.h"
#include "order/visit.h"

typedef enum {
	PAGE_UNREAD,
	PAGE_READ, // Ahead, for nothing.
	PAGE_TOUCHED,
} PageState;

typedef struct {
	guint64 read_bytes;
	guint64 touched_bytes;
	guint64 resident_bytes;
	guint major_faults;
	guint minor_faults;
	GByteArray *pages; // A PageState for each page of the file.
} Cost;

void cost_clear(Cost *cost);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cost, cost_clear)

// What every start of one program does before its first function: the loader's accesses.
typedef struct CostModel CostModel;

// With @packed, as if the program were linked with packed relocations.
CostModel *cost_model_new(const Program *program, const Machine *machine, bool packed);
void cost_model_free(CostModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CostModel, cost_model_free)

// The start-up phase of @visit. @addresses has each unit's address in another layout, or is NULL for the program's own.
Cost cost_predict(const CostModel *model, const Visit *visit, const guint64 *addresses);
// The mean over @visits by their weights, with the pages of the first.
Cost cost_predict_mean(const CostModel *model, const GPtrArray *visits, const guint64 *addresses);

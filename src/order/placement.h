// Whether an order took effect, judged by the addresses in the linked binary.
#pragma once

#include "order/visit.h"

typedef enum {
	FATE_PLACED,
	FATE_MISSING, // No symbol has the name. Its bytes are taken to be the mean.
	FATE_SPLIT_OFF, // In another output section than most.
	FATE_NOT_MOVED, // Out of sequence, or among functions that are not listed.
	FATE_COUNT,
} Fate;

typedef struct {
	guint counts[FATE_COUNT];
	guint64 bytes[FATE_COUNT];
} Placement;

// Adds to @placement. @examples may be NULL; otherwise it gets the names for each fate but the first.
void placement_add(Placement *placement, const Program *program, const Visit *visit,
		   Strings *const examples[FATE_COUNT]);
guint placement_entries(const Placement *placement);
// The share of the order's bytes that is in place.
double placement_share(const Placement *placement);

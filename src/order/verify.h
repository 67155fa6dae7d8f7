// Whether an order took effect, judged by the addresses in the linked binary.
#pragma once

#include "base/lists.h"
#include "elf/binary.h"

typedef struct {
	guint names;
	guint missing; // Names that match no function.
	guint64 found_bytes;
	guint64 placed_bytes; // Of the functions that are in sequence, and next to another of the order.
} Placement;

Placement order_verify(const Strings *names, const Binary *binary);
// The share of the order that is in place, with missing functions counted at the mean size.
double placement_share(const Placement *placement);

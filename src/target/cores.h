// A target's cores and their clocks, as /sys shows them.
#pragma once

#include "target/target.h"

// A figure that the kernel does not give is 0.
typedef struct {
	guint number;
	guint64 capacity;
	guint64 lowest_khz;
	guint64 highest_khz;
	// What the governor may use now, and what the core runs at.
	guint64 min_khz;
	guint64 max_khz;
	guint64 current_khz;
	guint64 steady_khz; // The lowest step from half of the highest on, which a device can hold without heating up.
	bool has_steps;
} Core;

#define CORE_DIRECTORY "/sys/devices/system/cpu/cpu"

// Those that are online, by number.
GArray *cores_read(Target *target, GError **error);

// Pages that show how the winner differs from the baseline. Each is NULL where it cannot be had.
#pragma once

#include "optimize/loop.h"

// What a start touches in each of the two.
char *pictures_page_map(const Loop *loop, const Variant *winner);
// Where the time of the test workloads goes, or of the training workloads if there are none.
char *pictures_flame_graph(const Loop *loop, const Variant *winner);

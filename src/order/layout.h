// Where the units of a program should go.
#pragma once

#include "order/cost.h"

// The units of one kind that come first, in order. The rest stay as the linker has them.
typedef struct {
	Units *units;
	guint traced; // So many of them, at the start, were traced. The others are likely to be used.
} Sequence;

typedef struct {
	Sequence code;
	Sequence data;
} Layout;

// Takes ownership of @traced_code. Chromium's anchors, if the program has them, are put around it.
Layout *layout_new(const Survey *survey, Units *traced_code);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

// Each function that ran, in the order of its first call. Heavier visits come first.
Units *layout_first_touch(const Program *program, const GPtrArray *visits);
// Of several orders of the traced code, the one that @model predicts the fewest bytes read for.
Units *layout_least_cost(const Survey *survey, const GPtrArray *visits, const CostModel *model);
void layout_add_traced_data(Layout *layout, const Program *program, const GPtrArray *visits);
// Adds the code and the data that other inputs are likely to use.
void layout_add_likely(Layout *layout, const Survey *survey, const Machine *machine);

// The address that each unit would get. With @data_last, the data goes after the other data that has names, and so
// next to the data that has none, and in reverse: the best that lld can be told without a link map.
guint64 *layout_addresses(const Program *program, const Layout *layout, bool data_last);

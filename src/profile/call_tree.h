// Samples by their stack. Stacks share their outer parts, so it grows with the distinct stacks and not with the
// samples.
#pragma once

#include "base/id_table.h"

typedef struct {
	guint64 samples;
	guint64 period;
} Tally;

static inline void tally_add(Tally *sum, Tally more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

// A node is a frame below a parent, and comes after that parent. Roots have the parent NO_ID. Empty when zeroed.
typedef struct {
	IdTable nodes;
	Tally *tallies; // Of the samples whose stacks end at each node.
	guint32 capacity;
} CallTree;

static inline void call_tree_clear(CallTree *tree)
{
	id_table_clear(&tree->nodes);
	g_free(tree->tallies);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallTree, call_tree_clear)

// Finds or adds it.
static inline guint32 call_tree_child(CallTree *tree, guint32 parent, guint32 frame)
{
	guint32 count = tree->nodes.count;
	guint32 node = id_table_add(&tree->nodes, id_pair(parent, frame));
	if (node == tree->capacity)
		tree->tallies = g_renew(Tally, tree->tallies, tree->capacity = 2 * node + 16);
	if (node == count)
		tree->tallies[node] = (Tally){ 0 };
	return node;
}

static inline guint32 call_tree_parent(const CallTree *tree, guint32 node)
{
	return (guint32)(tree->nodes.keys[node] >> 32);
}

static inline guint32 call_tree_frame(const CallTree *tree, guint32 node)
{
	return (guint32)tree->nodes.keys[node];
}

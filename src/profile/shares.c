#include "profile/shares.h"

Share *shares_of_labels(const CallTree *tree, guint label_count)
{
	Share *shares = g_new0(Share, label_count);
	g_autofree guint32 *counted_for = g_new0(guint32, label_count);
	for (guint32 leaf = 0; leaf < tree->nodes.count; leaf++) {
		Tally tally = tree->tallies[leaf];
		tally_add(&shares[call_tree_frame(tree, leaf)].self, tally);
		for (guint32 node = leaf; tally.samples && node != NO_ID; node = call_tree_parent(tree, node)) {
			guint32 label = call_tree_frame(tree, node);
			if (counted_for[label] != leaf + 1)
				tally_add(&shares[label].total, tally);
			counted_for[label] = leaf + 1;
		}
	}
	return shares;
}

Share *shares_of_neighbours(const CallTree *tree, guint label_count, const bool *chosen, bool callers)
{
	Share *shares = g_new0(Share, label_count);
	g_autofree guint32 *counted_for = g_new0(guint32, label_count);
	for (guint32 leaf = 0; leaf < tree->nodes.count; leaf++) {
		Tally tally = tree->tallies[leaf];
		for (guint32 node = leaf, parent; tally.samples && (parent = call_tree_parent(tree, node)) != NO_ID;
		     node = parent) {
			guint32 label = call_tree_frame(tree, callers ? parent : node);
			if (!chosen[call_tree_frame(tree, callers ? node : parent)] || counted_for[label] == leaf + 1)
				continue;
			tally_add(&shares[label].total, tally);
			if (node == leaf)
				tally_add(&shares[label].self, tally);
			counted_for[label] = leaf + 1;
		}
	}
	return shares;
}

#include "base/text.h"
#include "profile/export.h"

GBytes *export_folded(const Recording *recording, const ExportOptions *options)
{
	g_autoptr(Labels) labels = labels_new((LabelOptions){ .grouping = BY_SYMBOL, .inlines = options->inlines });
	g_auto(CallTree) tree = labels_apply(labels, recording, recording->events->pdata[0]);
	g_autoptr(Strings) names = strings_new();
	// The format has no way to quote its separators.
	FOR_EACH(const Label, label, labels->all)
		g_ptr_array_add(names, g_strdelimit(g_strdelimit(label_frame_name(label), ";", ':'), "\r\n", ' '));

	GString *out = g_string_new(NULL);
	g_autoptr(GPtrArray) path = g_ptr_array_new();
	for (guint32 leaf = 0; leaf < tree.nodes.count; leaf++) {
		if (!tree.tallies[leaf].samples)
			continue;
		g_ptr_array_set_size(path, 0);
		for (guint32 node = leaf; node != NO_ID; node = call_tree_parent(&tree, node))
			g_ptr_array_add(path, names->pdata[call_tree_frame(&tree, node)]);
		for (guint i = path->len; i-- > 0;) {
			g_string_append(out, path->pdata[i]);
			g_string_append_c(out, i ? ';' : ' ');
		}
		text_append_number(out, options->by_samples ? tree.tallies[leaf].samples : tree.tallies[leaf].period);
		g_string_append_c(out, '\n');
	}
	return g_string_free_to_bytes(out);
}

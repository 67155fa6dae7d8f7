#include "base/text.h"
#include "profile/annotate.h"
#include "profile/difference.h"
#include "profile/export.h"

enum {
	HOT_SPOTS = 5,
	LEAST_HOT_SPOT_PERCENT = 2,
};

static const char page_start[] = {
#include "flame_graph.html.inc"
};

static const char script[] = {
#include "flame_graph.js.inc"
};

// For each node: how far back its parent is (0 for a root), its label, its samples and their period.
static void append_tree(GString *page, Labels *labels, const Recording *recording, const Event *event)
{
	g_auto(CallTree) tree = labels_apply(labels, recording, event);
	g_string_append_c(page, '[');
	for (guint32 node = 0; node < tree.nodes.count; node++) {
		guint32 parent = call_tree_parent(&tree, node);
		const guint64 numbers[] = { parent == NO_ID ? 0 : node - parent, call_tree_frame(&tree, node),
					    tree.tallies[node].samples, tree.tallies[node].period };
		for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
			text_append_number(page, numbers[i]);
			g_string_append_c(page, ',');
		}
	}
	page->str[page->len - 1] = ']';
}

// Takes ownership of @value. With no < in it, no name can end the script or open a comment.
static void append_json(GString *page, json_t *value)
{
	char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
	for (const char *rest = text; *rest; rest += *rest != '\0') {
		size_t length = strcspn(rest, "<");
		g_string_append_len(page, rest, (gssize)length);
		g_string_append(page, *(rest += length) ? "\\u003c" : "");
	}
	free(text);
	json_decref(value);
}

static json_t *event_json(const Recording *recording, const Event *event, const ExportOptions *options)
{
	ListingOptions hot = { .top = HOT_SPOTS,
			       .least_percent = LEAST_HOT_SPOT_PERCENT,
			       .source_directories = options->source_directories };
	g_autoptr(GPtrArray) listings = listings_make(recording, event, &hot);
	g_autofree char *name = g_strconcat(event->name, event->derived ? " (counted)" : NULL, NULL);
	return json_pack("{s:o, s:b, s:o}", "name", json_text(name), "isTime", event->in_nanoseconds, "hotSpots",
			 annotate_json(listings));
}

// Each is its name, and the index of its binary; -1 for a thread.
static json_t *labels_json(const Labels *labels, json_t *binaries)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
	json_t *list = json_array();
	FOR_EACH(const Label, label, labels->all) {
		if (label->binary && !g_hash_table_contains(numbers, label->binary)) {
			json_array_append_new(binaries, json_text(label->binary));
			g_hash_table_insert(numbers, (char *)label->binary,
					    GSIZE_TO_POINTER(json_array_size(binaries)));
		}
		g_autofree char *name = label_frame_name(label);
		json_array_append_new(list, json_text(name));
		json_array_append_new(
			list, json_integer((label->binary ? GPOINTER_TO_INT(g_hash_table_lookup(numbers, label->binary))
							  : 0) -
					   1));
	}
	return list;
}

GBytes *export_flame_graph(const Recording *recording, const Recording *baseline, const Report *summary,
			   const ExportOptions *options)
{
	g_autoptr(Labels) labels = labels_new((LabelOptions){ BY_SYMBOL, options->inlines, baseline != NULL });
	GString *page = g_string_new_len(page_start, sizeof page_start);
	if (options->callees_first)
		g_string_replace(page, "id=\"reverse\"", "id=\"reverse\" checked", 1);
	g_string_append(page, "<script id=\"data\" type=\"application/json\">{\"trees\":[");
	json_t *events = json_array();
	FOR_EACH(const Event, event, recording->events) {
		const Event *earlier = baseline ? difference_counterpart(baseline, event) : NULL;
		if (baseline && !earlier)
			continue;
		g_string_append(page, json_array_size(events) ? ",[" : "[");
		append_tree(page, labels, recording, event);
		if (earlier)
			append_tree(g_string_append_c(page, ','), labels, baseline, earlier);
		g_string_append_c(page, ']');
		json_array_append_new(events, event_json(recording, event, options));
	}
	g_string_append(page, "],\"about\":");
	g_autofree char *lines = report_render_text(summary);
	json_t *binaries = json_array();
	append_json(page, json_pack("{s:o, s:o, s:o, s:o}", "summary", json_text(lines), "events", events, "labels",
				    labels_json(labels, binaries), "binaries", binaries));
	g_string_append(page, "}</script>\n<script>\n");
	g_string_append_len(page, script, sizeof script);
	g_string_append(page, "</script>\n</html>\n");
	return g_string_free_to_bytes(page);
}

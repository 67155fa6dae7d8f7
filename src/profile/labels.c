#include "profile/labels.h"

#include "elf/demangle.h"
#include "profile/filter.h"

// The labels of a location, in `Labeller.spans`.
typedef struct {
	guint32 first; // One more than it, or 0 until they are known.
	guint32 count;
} Span;

typedef struct {
	Labels *labels;
	const Recording *recording;
	guint32 *of_function; // One more than it, or 0.
	Span *of_location;
	GArray *spans;
	GArray *frames;
} Labeller;

static void label_free(void *pointer)
{
	Label *label = pointer;
	g_free(label->name);
	g_free(label->place);
	g_free(label);
}

Labels *labels_new(LabelOptions options)
{
	Labels *labels = g_new(Labels, 1);
	*labels = (Labels){ options, g_ptr_array_new_with_free_func(label_free),
			    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
	return labels;
}

void labels_free(Labels *labels)
{
	g_hash_table_unref(labels->numbers);
	g_ptr_array_unref(labels->all);
	g_free(labels);
}

// Takes ownership of @key and of the label's texts.
static guint32 intern(Labels *labels, char *key, Label label)
{
	Label *copy = g_memdup2(&label, sizeof label);
	guint32 known = GPOINTER_TO_UINT(g_hash_table_lookup(labels->numbers, key));
	if (known) {
		g_free(key);
		label_free(copy);
		return known - 1;
	}
	g_ptr_array_add(labels->all, copy);
	g_hash_table_insert(labels->numbers, key, GUINT_TO_POINTER(labels->all->len));
	return labels->all->len - 1;
}

// @frame may be NULL. Without a function of its own, it is that of @function.
static guint32 label_code(Labels *labels, const Function *function, const SourceFrame *frame)
{
	const Module *module = function->module;
	Label label = { .binary = module->shown_path, .inlined = frame && frame->function };
	if (labels->options.grouping == BY_BINARY) {
		label.name = g_strdup(module->shown_path);
		return intern(labels, g_strdup(labels->options.across_builds ? path_name(label.name) : label.name),
			      label);
	}
	const char *symbol = label.inlined ? frame->function : function->symbol;
	label.function = label.inlined ? NULL : function;
	label.name = !symbol || !*symbol	     ? g_strdup(UNKNOWN_NAME)
		     : labels->options.across_builds ? demangle_whole_function(symbol)
						     : demangle(symbol);
	if (labels->options.grouping == BY_LINE)
		label.place = frame && frame->file ? g_strdup_printf("%s:%u", frame->file, frame->line) : g_strdup("?");
	if (labels->options.across_builds)
		return intern(labels, g_strconcat(label.name, "\n", symbol ? "" : path_name(label.binary), NULL),
			      label);
	// Static functions may share a name, while a JIT compiles one function many times.
	guint64 start = label.function && module->kind != MODULE_GENERATED ? function->start : 0;
	return intern(labels,
		      g_strdup_printf("%s\n%s\n%s\n%d %" G_GINT64_MODIFIER "x", label.binary, symbol ? symbol : "",
				      label.place ? label.place : "", label.inlined, start),
		      label);
}

static guint32 label_function(Labeller *labeller, guint32 location)
{
	guint32 *known = &labeller->of_function[recording_location(labeller->recording, location)->function];
	if (!*known)
		*known = 1 + label_code(labeller->labels, recording_function_at(labeller->recording, location), NULL);
	return *known - 1;
}

static void label_location(Labeller *labeller, guint32 number)
{
	const LabelOptions *options = &labeller->labels->options;
	const Location *location = recording_location(labeller->recording, number);
	g_array_set_size(labeller->frames, 0);
	if (options->grouping == BY_LINE || (options->grouping == BY_SYMBOL && options->inlines))
		module_find_source(location->module, location->address, labeller->frames);
	else if (options->grouping == BY_SYMBOL || options->grouping == BY_BINARY)
		g_array_append_val(labeller->frames, (SourceFrame){ 0 });

	guint count = labeller->frames->len;
	guint first = count && !options->inlines ? count - 1 : 0;
	labeller->of_location[number] = (Span){ labeller->spans->len + 1, count - first };
	for (guint i = first; i < count; i++) {
		const SourceFrame *frame = &g_array_index(labeller->frames, SourceFrame, i);
		guint32 label = frame->function || options->grouping == BY_LINE
					? label_code(labeller->labels,
						     recording_function_at(labeller->recording, number), frame)
					: label_function(labeller, number);
		g_array_append_val(labeller->spans, label);
	}
}

static guint32 label_thread(Labels *labels, const Thread *thread)
{
	Label label = { .name = g_strdup(labels->options.across_builds ? "all threads" : thread->name),
			.thread = thread };
	Grouping grouping = labels->options.grouping;
	if (grouping != BY_PROCESS)
		return intern(labels, g_strdup_printf("\t%u %s", grouping == BY_THREAD ? thread->tid : 0, label.name),
			      label);
	guint32 number = intern(labels, g_strdup_printf("\t%u", thread->pid), label);
	// A process goes by the last name of its first thread.
	Label *process = labels->all->pdata[number];
	if (thread->tid == thread->pid && (process->thread->tid != thread->pid || thread > process->thread)) {
		g_free(process->name);
		process->name = g_strdup(thread->name);
		process->thread = thread;
	}
	return number;
}

CallTree labels_apply(Labels *labels, const Recording *recording, const Event *event)
{
	g_autofree guint32 *of_function = g_new0(guint32, recording->functions->len);
	g_autofree Span *of_location = g_new0(Span, recording->locations->len);
	g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(guint32));
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(SourceFrame));
	Labeller labeller = { labels, recording, of_function, of_location, spans, frames };

	const CallTree *tree = &event->tree;
	CallTree labelled = { 0 };
	g_autofree guint32 *images = g_new(guint32, tree->nodes.count);
	for (guint32 node = 0; node < tree->nodes.count; node++) {
		guint32 parent = call_tree_parent(tree, node);
		guint32 frame = call_tree_frame(tree, node);
		guint32 image;
		if (parent == NO_ID) {
			image = call_tree_child(
				&labelled, NO_ID,
				label_thread(labels, &g_array_index(recording->threads, Thread, frame)));
		} else {
			if (!of_location[frame].first)
				label_location(&labeller, frame);
			image = images[parent];
			for (guint32 i = 0; i < of_location[frame].count; i++)
				image = call_tree_child(
					&labelled, image,
					g_array_index(spans, guint32, of_location[frame].first - 1 + i));
		}
		g_assert(image < labelled.capacity);
		images[node] = image;
		tally_add(&labelled.tallies[image], tree->tallies[node]);
	}
	return labelled;
}

char *label_frame_name(const Label *label)
{
	if (!label->binary || !g_str_equal(label->name, UNKNOWN_NAME))
		return g_strdup(label->name);
	const char *binary = path_name(label->binary);
	return binary[0] == '[' ? g_strdup(binary) : g_strdup_printf("[%s]", binary);
}

bool label_matches(const Label *label, char **globs)
{
	if (globs_match(globs, label->name) ||
	    (label->function && label->function->symbol && globs_match(globs, label->function->symbol)))
		return true;
	for (const char *open = label->name; (open = strchr(open + (*open != '\0'), '('));) {
		g_autofree char *bare = g_strndup(label->name, (size_t)(open - label->name));
		if (globs_match(globs, bare))
			return true;
	}
	return false;
}

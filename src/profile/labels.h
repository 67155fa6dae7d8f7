// Turns stacks of locations into stacks of what a report counts by: functions, binaries, threads or lines.
#pragma once

#include "profile/recording.h"

typedef enum {
	BY_SYMBOL,
	BY_BINARY,
	BY_THREAD,
	BY_PROCESS,
	BY_LINE,
} Grouping;

#define UNKNOWN_NAME "[unknown]"

typedef struct {
	char *name; // Demangled.
	const char *binary; // NULL for a thread or a process.
	char *place; // FILE:LINE, when grouping by line.
	const Function *function; // NULL if it is inlined, or not about a function.
	const Thread *thread;
	bool inlined;
} Label;

typedef struct {
	Grouping grouping;
	bool inlines; // Inlined calls are frames of their own.
	bool across_builds; // Only names count, and not the suffixes that compilers give them, nor binaries, nor
			    // threads.
} LabelOptions;

// It borrows from the recordings that it is applied to.
typedef struct {
	LabelOptions options;
	GPtrArray *all; // Label
	GHashTable *numbers; // From a label's key to one more than its number.
} Labels;

Labels *labels_new(LabelOptions options);
void labels_free(Labels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Labels, labels_free)

// The frames of the result are numbers of labels. A root is a thread, a process, or all threads of one name.
CallTree labels_apply(Labels *labels, const Recording *recording, const Event *event);

static inline const Label *labels_get(const Labels *labels, guint32 number)
{
	return labels->all->pdata[number];
}

// For a frame of a stack: its name or, if that is not known, its binary's.
char *label_frame_name(const Label *label);
// Whether a glob matches its name, with or without its parameters, or its symbol.
bool label_matches(const Label *label, char **globs);

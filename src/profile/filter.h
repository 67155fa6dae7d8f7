// Which samples to read.
#pragma once

#include "profile/recording.h"

typedef struct Filter Filter;

// @options must outlive it.
Filter *filter_new(const RecordingOptions *options, GError **error);
void filter_free(Filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_free)

bool filter_passes_event(const Filter *filter, const char *name);
bool filter_passes_thread(Filter *filter, const Thread *thread);
bool filter_passes_cpu(Filter *filter, guint32 cpu);

// Whether one of @globs matches, or there are none.
bool globs_match(char **globs, const char *text);

// `rehone profile diff`: what took more or less of an event between two recordings, of any two builds.
#pragma once

#include "profile/labels.h"
#include "report/report.h"

typedef struct {
	LabelOptions labels;
	gboolean children;
	guint top; // 0 for all.
} DifferenceOptions;

// The event of @recording that means the same as @event, or NULL.
const Event *difference_counterpart(const Recording *recording, const Event *event);
bool difference_write(const Recording *old, const Recording *new, const DifferenceOptions *options, Report *report,
		      GError **error);

// Adds the samples of one file to a recording's events.
#pragma once

#include "profile/filter.h"

bool sampling_read(Recording *recording, const Origin *origin, Filter *filter, const RecordingOptions *options,
		   GError **error);

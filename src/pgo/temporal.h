// Keeps a sample of temporal traces.
#pragma once

#include "pgo/format.h"

// Moves the TemporalTraces of @more into @kept, and keeps at most @limit. The sample and its order go by a hash of
// each trace, so they do not depend on the order in which traces come.
void temporal_sample(GPtrArray *kept, GPtrArray *more, guint limit);

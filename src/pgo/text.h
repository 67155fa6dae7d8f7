// The text form of a profile, as llvm-profdata reads and writes it.
#pragma once

#include "pgo/profile.h"

#define TEXT_UNKNOWN_TARGET "** External Symbol **"
#define TEXT_TRACES ":temporal_prof_traces"

typedef struct {
	const char *line;
	guint64 flags;
} TextFlag;

// Ends with a NULL line.
extern const TextFlag text_flags[];

// @text is cut into lines, and the batch points into it.
bool profile_text_read(Batch *batch, char *text, GError **error);
GBytes *profile_text_write(const Profile *profile);

// The optional sections of a perf.data file: names, build ids and facts about the machine.
#pragma once

#include "profile/perf/file.h"

enum {
	FEATURE_FIRST_OF_SIMPLEPERF = 128,
};

bool feature_is_used(guint64 feature);
bool feature_read(PerfFile *file, guint64 feature, Cursor content, GError **error);
// One entry of the list of build ids, after its record header.
void feature_read_build_id(PerfFile *file, guint16 misc, Cursor body);

// In hex, or NULL if it is all zeros. A @size of 0 says that it is padded to 20 bytes.
char *build_id_text(const guint8 *bytes, size_t size);
// Padded or cut to the 40 digits that perf and simpleperf keep.
char *build_id_padded(const char *id);

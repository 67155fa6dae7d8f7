// The distribution of a profile's counts, from which a compiler decides what is hot and what is cold.
#pragma once

#include "pgo/profile.h"

// Appends the summary of @records as an indexed file has it.
void summary_write(const GPtrArray *records, GByteArray *file);

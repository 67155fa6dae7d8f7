// The distribution of a profile's counts, from which a compiler decides what is hot and what is cold.
#pragma once

#include "pgo/profile.h"

// Appends the summary of the records that are context-sensitive, or of those that are not, as an indexed file has it.
void indexed_summary_write(const Profile *profile, bool context_sensitive, GByteArray *file);

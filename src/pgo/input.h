// Tells what a file is by its contents, and reads it.
#pragma once

#include "pgo/profile.h"

// Whether it is a profile in one of the binary forms, of any kind; or one in text form that starts with a flag.
bool input_is_marked_profile(GBytes *bytes);
// @bytes must outlive the use of the batch, which must have been reset. Other kinds of profile are refused by name.
bool input_read(Batch *batch, GBytes *bytes, GError **error);
// One file, as a profile of its own.
Profile *input_read_profile(GBytes *bytes, const char *path, GError **error);
Profile *input_load_profile(const char *path, GError **error);

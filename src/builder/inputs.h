// Checks that the objects in a link came through the shim. They are known by their contents, since builds move
// them and put them in archives.
#pragma once

#include "builder/journal.h"

// Adds RECORD_MISSED and RECORD_LTO_INPUT to the link record @record.
void inputs_inspect(const char *session, const Strings *settings, Strings *record);

// Counters that mean different things, and must not be added up.
#pragma once

#include "pgo/merge.h"

// Fails, with the files of each kind, unless all are of one.
bool conflicts_check_kinds(const Merge *merge, GError **error);
// Fails if records of one function and hash differ in shape. With @drop, keeps the one with the most counts.
bool conflicts_settle(Merge *merge, bool drop, GError **error);

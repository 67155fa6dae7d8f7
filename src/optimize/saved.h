// The raw data of a run, kept by --profile-save-dir and used in place of a target by --pregenerated-profiles.
#pragma once

#include "optimize/loop.h"
#include "order/program.h"

// Marks that the target's loader takes packed relocations. Other marks are the names of stages that were kept.
#define SAVED_PACKED_RELOCATIONS "packed-relocations"

// Each of these does nothing without --profile-save-dir.
bool saved_begin(const Loop *loop, GError **error);
bool saved_add_raw_profiles(const Loop *loop, const Workload *workload, const char *directory, GError **error);
// @traces has one for each training workload.
bool saved_add_traces(const Loop *loop, const char *binary, const GPtrArray *traces, GError **error);
bool saved_add_mark(const Loop *loop, const char *mark, GError **error);

// Each of these fails with REHONE_ERROR_CHECK if there is nothing of its kind.
bool saved_get_raw_profiles(const Loop *loop, const Workload *workload, const char *directory, GError **error);
bool saved_get_traces(const Loop *loop, const char *binary, const Program *program, GPtrArray *traces, GError **error);
bool saved_has_mark(const Loop *loop, const char *mark);

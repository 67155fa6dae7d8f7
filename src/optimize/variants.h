// Building variants, and checking them before they are measured.
#pragma once

#include "optimize/loop.h"

void variant_free(Variant *variant);

// The variant's recipe; for the baseline, one with no steps.
Manifest *variant_recipe(const Loop *loop, const Variant *variant);
// Builds @recipe (NULL for the baseline) as a variant that the loop owns. If @base is not NULL and has the same
// objects, its links are run again and no more. One that is built already is not built again.
// @label may be NULL, for the names of the steps.
Variant *variant_build(Loop *loop, const char *label, const Manifest *recipe, const Variant *base, GError **error);
bool variant_has_same_code(const Variant *a, const Variant *b);
// Runs the project's `check` command, if it has one.
bool variant_run_check(Loop *loop, Variant *variant, GError **error);
// Checks that each step took effect, that it is small enough and that it behaves as the baseline does, and fails with
// REHONE_ERROR_CHECK if not. Returns what the step of @stage has done, or "" if @stage is NULL.
char *variant_check(Loop *loop, Variant *variant, const char *stage, GError **error);

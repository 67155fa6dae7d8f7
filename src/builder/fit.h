// How well stored profiles fit a build that was made from them.
#pragma once

#include "builder/build.h"
#include "report/report.h"

// Fails with REHONE_ERROR_CHECK if none is for @toolchain.
const Manifest *fit_find_manifest(const GPtrArray *manifests, const char *toolchain, GError **error);
// Reports the shares, and @in_detail the functions that are lost. Fails with REHONE_ERROR_CHECK if one is below @least.
bool fit_report(const Build *build, const Manifest *manifest, double least, bool in_detail, Report *report,
		GError **error);

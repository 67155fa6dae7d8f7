// Results in the layouts of Linaro's art-testing, for the dashboards that read those.
#pragma once

#include "base/json.h"

// The key, among a result's metrics, of a panel's figure.
#define ART_FILES_METRIC "value"

// Writes the `results` of our JSON to each path that is not NULL.
bool art_files_write(const json_t *results, const char *json_path, const char *csv_path, const char *pickle_path,
		     GError **error);

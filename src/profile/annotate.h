// `rehone profile annotate`: listings as tables and as JSON.
#pragma once

#include "profile/listing.h"
#include "report/report.h"

// Of the recording's first event.
bool annotate_write(const Recording *recording, const ListingOptions *options, Report *report, GError **error);
json_t *annotate_json(const GPtrArray *listings);

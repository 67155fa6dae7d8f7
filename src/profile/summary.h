// What was measured, and how far it can be trusted. Every report starts with this.
#pragma once

#include "profile/recording.h"
#include "report/report.h"

// Adds lines to @report, and keys to @json: `events` and `derived_events` among them.
void summary_write(const Recording *recording, Report *report, json_t *json);
// The same for each, under `old` and `new`.
void summary_write_pair(const Recording *old, const Recording *new, Report *report);
// The object that it made for @event.
json_t *summary_event_json(json_t *json, const Event *event);
// As a time, or a count.
char *event_amount(const Event *event, double period);
// Fails unless one of the events has call stacks. @what needs them.
bool summary_require_stacks(const Recording *recording, const char *what, GError **error);

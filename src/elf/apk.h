// Libraries inside an APK. The loader maps them from where they lie, so unlike base/archive.h this gives offsets.
#pragma once

#include <glib.h>

// What separates the two in simpleperf's paths: base.apk!/lib/arm64-v8a/libx.so
#define APK_SEPARATOR "!/"

// The name of the uncompressed member that holds @offset, and where it @starts; or NULL.
char *apk_member_at(GBytes *apk, guint64 offset, guint64 *start);
// NULL unless it is there, uncompressed.
GBytes *apk_member(GBytes *apk, const char *name);

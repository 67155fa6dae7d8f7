// One Android device, through the adb client.
#pragma once

#include "base/error.h"
#include "base/lists.h"

typedef struct Adb Adb;

// @program and @serial may be NULL. Fails unless that means one device, which is ready.
Adb *adb_open(const char *program, const char *serial, GError **error);
// Takes back the root and the ports, also those of a run that was killed.
void adb_close(Adb *adb);

const char *adb_serial(const Adb *adb);
// The command that gives adb @arguments for this device.
Strings *adb_command(const Adb *adb, const char *const *arguments);
bool adb_push(const Adb *adb, const char *path, const char *destination, GError **error);
// Restarts the device's daemon as root, which drops every link to it. @what needs that.
bool adb_become_root(Adb *adb, const char *what, GError **error);
// Leads a port of the device's loopback to one of ours.
bool adb_reverse(Adb *adb, guint device_port, guint host_port, GError **error);

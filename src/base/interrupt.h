// Ctrl-C and its relatives become an error that unwinds like any other, so that every cleanup runs.
#pragma once

#include "base/error.h"

void interrupt_install(void);
// Fails with REHONE_ERROR_INTERRUPTED once a signal has come.
bool interrupt_check(GError **error);
// Dies of the signal that came, if one did, so that a calling shell stops too.
void interrupt_reraise(void);

// Ctrl-C and its relatives become an error that unwinds like any other, so that every cleanup runs.
#pragma once

#include "base/error.h"

void interrupt_install(void);
// Fails with REHONE_ERROR_INTERRUPTED once a signal has come.
bool interrupt_check(GError **error);
// Treats one more signal so.
void interrupt_catch(int number);
// Returns the signal that has come, or 0, and forgets it.
int interrupt_take(void);
// Dies of the signal that came, if one did, so that a calling shell stops too.
void interrupt_reraise(void);

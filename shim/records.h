// What the shim tells rehone about a command. session.h explains the fields.
#pragma once

#include "shim/arguments.h"
#include "shim/setup.h"

// Adds a command that has compiled its sources to the journal. @evidence may be NULL.
void record_compile(const Session *session, const Plan *plan, const Arguments *arguments, const char *evidence);
// The command with which rehone runs the link @argv. @given is the command as the build gave it.
List record_link_request(const Session *session, const Plan *plan, const Arguments *arguments, const List *given,
			 const List *argv);

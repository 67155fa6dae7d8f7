// Runs a client against a server of its own. protocol.h has the arguments, under AGENT_HOST.
#pragma once

#include <stdbool.h>

_Noreturn void host_run(bool timed, const char *server, const char *ready, const char *stop, char **client);

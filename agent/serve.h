#pragma once

#include <stdbool.h>

// See AGENT_SERVE.
_Noreturn void serve(const char *folder, bool remote);

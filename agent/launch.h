#pragma once

// See AGENT_LAUNCH.
_Noreturn void launch(const char *cpus, const char *status_path, char **argv);

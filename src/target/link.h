// The pipe to a running agent.
#pragma once

#include "base/error.h"
#include "base/lists.h"

typedef struct AgentLink AgentLink;

// Starts @argv, which must lead to an agent of our protocol version.
AgentLink *agent_link_open(const char *const *argv, GError **error);
// The agent then stops whatever it is running. Returns once it has.
void agent_link_close(AgentLink *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgentLink, agent_link_close)

// Fields are sent with the next agent_link_receive().
void agent_link_queue(AgentLink *link, const Strings *fields);
// Waits for a field. With @tick, the progress line stays alive meanwhile.
char *agent_link_receive(AgentLink *link, bool tick, GError **error);

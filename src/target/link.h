// The pipe to a running agent, or to the client that leads to one.
#pragma once

#include "base/error.h"
#include "base/lists.h"

typedef struct AgentLink AgentLink;

// @remote_name is NULL for an agent on this machine, which shares our standard output and error.
AgentLink *agent_link_open(const char *const *argv, const char *remote_name, GError **error);
// The agent then stops whatever it is running, and puts back what was changed. Returns once it has.
void agent_link_close(AgentLink *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgentLink, agent_link_close)
bool agent_link_is_open(const AgentLink *link);

// Before the agent is ready: bytes as they are, and the text of the next AGENT_NOTICE.
void agent_link_queue_raw(AgentLink *link, const void *bytes, size_t size);
char *agent_link_await_notice(AgentLink *link, GError **error);
// What has come besides notices, for quoting in a message.
char *agent_link_quote_noise(const AgentLink *link);

// Fields are sent by the next flush, or while waiting for an answer.
void agent_link_queue(AgentLink *link, const char *key, const void *value, size_t size);
void agent_link_queue_text(AgentLink *link, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);
void agent_link_flush(AgentLink *link);

typedef enum {
	WAIT_QUIETLY,
	WAIT_WITH_PROGRESS,
	WAIT_PASSING_SIGNALS, // Ctrl-C and its relatives go to the running command.
} Waiting;

// @value has @size bytes, and then a NUL.
typedef void ReplyVisitor(const char *key, const char *value, size_t size, void *context);
// Visits the fields of one answer. Fails only if the link does, or on Ctrl-C, and is then closed.
bool agent_link_await_answer(AgentLink *link, Waiting waiting, ReplyVisitor *visit, void *context, GError **error);
// Asks for the answer to what is queued. @visit may be NULL. A REPLY_ERROR is a failure.
bool agent_link_exchange(AgentLink *link, ReplyVisitor *visit, void *context, GError **error);
// The shortest time that an exchange has taken; 0 before the first.
double agent_link_latency_seconds(const AgentLink *link);

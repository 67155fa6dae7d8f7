#include "target/link.h"

#include "agent/protocol.h"
#include "base/fields.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	TICK_MS = 250,
};

struct AgentLink {
	GPid pid;
	Descriptor requests;
	Descriptor replies;
	GString *unsent;
	GString *received;
	size_t consumed;
};

AgentLink *agent_link_open(const char *const *argv, GError **error)
{
	g_autoptr(AgentLink) link = g_new0(AgentLink, 1);
	*link = (AgentLink){
		.requests = -1, .replies = -1, .unsent = g_string_new(NULL), .received = g_string_new(NULL)
	};
	// The child's own standard output is replaced before the other descriptors are passed.
	g_auto(Descriptor) our_stdout = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, HOST_STDOUT_FD + 1);
	g_autoptr(GError) cause = NULL;
	if (!g_spawn_async_with_pipes_and_fds(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, NULL,
					      NULL, -1, -1, -1, &our_stdout, (int[]){ HOST_STDOUT_FD }, our_stdout >= 0,
					      &link->pid, &link->requests, &link->replies, NULL, &cause)) {
		fail(error, REHONE_ERROR_FAILED, "%s", cause->message);
		return NULL;
	}
	g_autofree char *greeting = agent_link_receive(link, false, error);
	if (greeting && g_strcmp0(field_value(greeting, AGENT_NAME), AGENT_VERSION) == 0)
		return g_steal_pointer(&link);
	if (greeting)
		fail(error, REHONE_ERROR_FAILED, "%s is from another version of rehone. Reinstall rehone", argv[0]);
	return NULL;
}

static void hang_up(AgentLink *link)
{
	descriptor_close(&link->requests);
	descriptor_close(&link->replies);
	while (link->pid && waitpid(link->pid, NULL, 0) < 0 && errno == EINTR)
		continue;
	link->pid = 0;
}

void agent_link_close(AgentLink *link)
{
	hang_up(link);
	g_string_free(link->unsent, TRUE);
	g_string_free(link->received, TRUE);
	g_free(link);
}

void agent_link_queue(AgentLink *link, const Strings *fields)
{
	fields_encode(fields, link->unsent);
}

static bool send_queued(AgentLink *link)
{
	while (link->unsent->len > 0) {
		ssize_t sent = write(link->requests, link->unsent->str, link->unsent->len);
		if (sent < 0)
			return false;
		g_string_erase(link->unsent, 0, sent);
	}
	return true;
}

// Returns false at the end of the pipe.
static bool receive_more(AgentLink *link, bool tick)
{
	if (poll(&(struct pollfd){ .fd = link->replies, .events = POLLIN }, 1, TICK_MS) <= 0) {
		if (tick)
			progress_tick();
		return true;
	}
	char block[65536];
	ssize_t size = read(link->replies, block, sizeof block);
	g_string_erase(link->received, 0, (gssize)link->consumed);
	link->consumed = 0;
	g_string_append_len(link->received, block, MAX(size, 0));
	return size > 0;
}

char *agent_link_receive(AgentLink *link, bool tick, GError **error)
{
	bool alive = link->pid && send_queued(link);
	while (alive && interrupt_check(NULL)) {
		const char *field = link->received->str + link->consumed;
		size_t length = strlen(field);
		if (link->consumed + length < link->received->len) {
			link->consumed += length + 1;
			return g_strdup(field);
		}
		alive = receive_more(link, tick);
	}
	hang_up(link);
	if (interrupt_check(error))
		fail(error, REHONE_ERROR_FAILED, "the agent that runs commands has died");
	return NULL;
}

#include "agent/streams.h"

#include "agent/reply.h"
#include "agent/wire.h"
#include "plain/plain.h"

#include <fcntl.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

static int ends[HOST_STREAM_COUNT][2] = { { -1, HOST_STDOUT_FD }, { -1, STDERR_FILENO } };

static bool is_remote(void)
{
	return ends[STREAM_STDOUT][0] >= 0;
}

void streams_set_up(bool remote)
{
	fcntl(HOST_STDOUT_FD, F_SETFD, FD_CLOEXEC);
	for (int stream = 0; remote && stream < HOST_STREAM_COUNT; stream++)
		if (pipe2(ends[stream], O_CLOEXEC) != 0 || fcntl(ends[stream][0], F_SETFL, O_NONBLOCK) != 0)
			die("the agent cannot start");
}

int streams_descriptor(int stream)
{
	return ends[stream][1];
}

int streams_pending(int stream)
{
	return ends[stream][0];
}

bool streams_relay(void)
{
	static char block[WIRE_BLOCK];
	bool any = false;
	for (int stream = 0; is_remote() && stream < HOST_STREAM_COUNT; stream++) {
		ssize_t count = read(ends[stream][0], block, sizeof block);
		if (count > 0)
			reply_bytes(stream == STREAM_STDOUT ? REPLY_STDOUT : REPLY_STDERR, block, (size_t)count);
		any |= count > 0;
	}
	if (any)
		reply_flush();
	return any;
}

bool streams_echo(const char *output, size_t size)
{
	if (!is_remote())
		return write(HOST_STDOUT_FD, output, size) >= 0;
	reply_bytes(REPLY_STDOUT, output, size);
	reply_flush();
	return true;
}

int streams_beat(void)
{
	static time_t last;
	struct timespec now;
	if (!is_remote() || clock_gettime(CLOCK_MONOTONIC, &now) != 0)
		return INT_MAX;
	if (last && now.tv_sec - last >= AGENT_BEAT_SECONDS) {
		reply(REPLY_ALIVE, "");
		reply_flush();
	}
	if (!last || now.tv_sec - last >= AGENT_BEAT_SECONDS)
		last = now.tv_sec;
	return 1000 * AGENT_BEAT_SECONDS;
}

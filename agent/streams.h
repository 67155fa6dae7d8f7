// The host's standard output and error, for commands to write to. On a remote target they are pipes, which the agent
// relays.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
	STREAM_STDOUT,
	STREAM_STDERR,
	HOST_STREAM_COUNT,
};

void streams_set_up(bool remote);
int streams_descriptor(int stream);
// The descriptor that becomes readable when there is something to relay, or -1.
int streams_pending(int stream);
// Relays what there is, up to a block of each. Returns whether there was any.
bool streams_relay(void);
bool streams_echo(const char *output, size_t size);
// Tells a remote host, if it is time to, that we are still here. Returns the milliseconds until it is time again.
int streams_beat(void);

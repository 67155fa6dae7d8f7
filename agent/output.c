#include "agent/output.h"

#include "agent/reply.h"
#include "agent/streams.h"
#include "agent/until.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <termios.h>
#include <unistd.h>

enum {
	TAIL_BYTES = 4096,
	BLOCK_BYTES = 65536,
	PIPE_BYTES = 1 << 20,
};

typedef struct {
	int read_end;
	int write_end;
} Channel;

static const Job *current_job;
static Channel channel;
static char tail[TAIL_BYTES + 1];
static size_t tail_length;
static bool matched;

static Channel open_pipe(void)
{
	static int ends[2] = { -1, -1 };
	if (ends[0] < 0 && pipe2(ends, O_CLOEXEC) == 0) {
		fcntl(ends[0], F_SETFL, O_NONBLOCK);
		fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
	}
	return (Channel){ ends[0], ends[1] };
}

// A program holds back what it prints to a pipe, but gives a terminal each line at once.
static Channel open_terminal(void)
{
	static Channel terminal = { -1, -1 };
	struct termios modes;
	if (terminal.read_end < 0 &&
	    (terminal.read_end = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK)) >= 0 &&
	    unlockpt(terminal.read_end) == 0 && tcgetattr(terminal.read_end, &modes) == 0) {
		cfmakeraw(&modes);
		tcsetattr(terminal.read_end, TCSANOW, &modes);
		const char *name = ptsname(terminal.read_end);
		terminal.write_end = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
	}
	return terminal;
}

// What it leaves running must not write into another job's output, nor wait for us to read.
static Channel open_file(void)
{
	int file = memfd_create("output", MFD_CLOEXEC);
	return (Channel){ file, file };
}

int output_begin(const Job *job)
{
	current_job = job;
	tail_length = 0;
	matched = false;
	if (job->until && !until_begin(job->until)) {
		errno = 0;
		reply_error("'%s' is not an extended regular expression", job->until);
		return -1;
	}
	channel = job->keep_children ? open_file() : job->until ? open_terminal() : open_pipe();
	if (channel.write_end < 0)
		reply_error("cannot take the command's output");
	return channel.write_end;
}

int output_descriptor(void)
{
	return current_job->keep_children ? -1 : channel.read_end;
}

static void keep_tail(const char *block, size_t length)
{
	size_t fresh = length < TAIL_BYTES ? length : TAIL_BYTES;
	size_t old = tail_length + fresh < TAIL_BYTES ? tail_length : TAIL_BYTES - fresh;
	memmove(tail, tail + tail_length - old, old);
	memcpy(tail + old, block + length - fresh, fresh);
	tail_length = old + fresh;
}

bool output_drain(void)
{
	static char block[BLOCK_BYTES + 1];
	ssize_t count = read(channel.read_end, block, BLOCK_BYTES);
	if (count <= 0)
		return false;
	size_t length = (size_t)count;
	keep_tail(block, length);
	if (current_job->echo && !streams_echo(block, length))
		reply_once(REPLY_NOTICE, "Some output could not be shown.");
	if (current_job->forward || current_job->until)
		blank_nuls(block, length);
	if (current_job->forward)
		reply(REPLY_OUTPUT, block);
	matched = matched || (current_job->until && until_feed(block));
	return true;
}

void output_end(void)
{
	if (!current_job->keep_children) {
		while (output_drain())
			continue;
		return;
	}
	off_t size = lseek(channel.read_end, 0, SEEK_CUR);
	ssize_t count = pread(channel.read_end, tail, TAIL_BYTES, size > TAIL_BYTES ? size - TAIL_BYTES : 0);
	tail_length = count > 0 ? (size_t)count : 0;
	close(channel.read_end);
}

bool output_matched(void)
{
	return matched;
}

const char *output_tail(void)
{
	blank_nuls(tail, tail_length);
	return tail;
}

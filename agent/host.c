#include "agent/host.h"

#include "agent/protocol.h"
#include "plain/plain.h"

#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE_NS 60000000000
#define PAUSE_US 2000
#define TAIL_BYTES 2000

typedef struct {
	pid_t pid;
	bool ended;
	int status;
	int log; // Of all but the client.
	struct sockaddr_in address;
} Server;

static int64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static _Noreturn void give_up(const Server *server, const char *problem)
{
	char tail[TAIL_BYTES];
	off_t size = lseek(server->log, 0, SEEK_END);
	ssize_t length = pread(server->log, tail, sizeof tail, size > TAIL_BYTES ? size - TAIL_BYTES : 0);
	fwrite(tail, 1, length > 0 ? (size_t)length : 0, stderr);
	errno = 0;
	die("%s", problem);
}

static void choose_port(Server *server)
{
	server->address = (struct sockaddr_in){ .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	socklen_t size = sizeof server->address;
	if (probe < 0 || bind(probe, (struct sockaddr *)&server->address, size) != 0 ||
	    getsockname(probe, (struct sockaddr *)&server->address, &size) != 0)
		die("cannot find a free port");
	close(probe);
	setenv("PORT", format("%d", ntohs(server->address.sin_port)), 1);
}

// With a @log, it gets a process group of its own.
static pid_t start(char *const *argv, int log)
{
	pid_t child = fork();
	if (child < 0)
		die("cannot start %s", argv[0]);
	if (child > 0)
		return child;
	if (log >= 0 && (setpgid(0, 0) != 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0))
		die("cannot start %s", argv[0]);
	execvp(argv[0], argv);
	die("cannot run %s", argv[0]);
}

static pid_t start_shell(const char *command, int log)
{
	return start((char *[]){ "sh", "-c", format("exec %s", command), NULL }, log);
}

static int status_of(pid_t child)
{
	int status = -1;
	waitpid(child, &status, 0);
	return status;
}

// Returns whether any process is left.
static bool reap(Server *server)
{
	int status;
	pid_t child;
	while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
		server->ended |= child == server->pid;
		server->status = child == server->pid ? status : server->status;
	}
	return child == 0;
}

static bool listens(const Server *server)
{
	int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (probe < 0)
		return false;
	bool connected = connect(probe, (const struct sockaddr *)&server->address, sizeof server->address) == 0;
	close(probe);
	return connected;
}

// A daemon's first process ends, but leaves another.
static void await_readiness(Server *server, const char *ready)
{
	for (int64_t end = now_ns() + PATIENCE_NS;
	     *ready ? status_of(start_shell(ready, server->log)) != 0 : !listens(server); usleep(PAUSE_US)) {
		if (!reap(server) || server->status != 0)
			give_up(server, "the server ended before it was ready");
		if (now_ns() > end)
			give_up(server, "the server was not ready after a minute. Check its `ready` command, or that "
					"it listens on $PORT");
	}
}

static void stop_server(Server *server, const char *stop)
{
	if (!reap(server) || server->status != 0)
		give_up(server, "the server ended while its client was running");
	if (*stop)
		status_of(start_shell(stop, server->log));
	else
		kill(-server->pid, SIGTERM);
	for (int64_t end = now_ns() + PATIENCE_NS; reap(server); usleep(PAUSE_US))
		if (now_ns() > end)
			give_up(server, "the server did not stop within a minute. Give it a `stop` command");
	bool terminated = WIFSIGNALED(server->status) ? WTERMSIG(server->status) == SIGTERM
						      : WEXITSTATUS(server->status) == 128 + SIGTERM;
	if (server->status != 0 && !terminated)
		give_up(server, "the server failed as it stopped");
}

void host_run(bool timed, const char *server_command, const char *ready, const char *stop, char **client)
{
	Server server = { .log = memfd_create("server", MFD_CLOEXEC) };
	if (server.log < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
		die("cannot prepare for the server");
	choose_port(&server);
	int64_t started = now_ns();
	server.pid = start_shell(server_command, server.log);
	await_readiness(&server, ready);
	int64_t was_ready = now_ns();
	int status = status_of(start(client, -1));
	int64_t served = now_ns();
	stop_server(&server, stop);
	if (timed)
		printf(HOST_TIMES "%lld %lld\n", (long long)(was_ready - started), (long long)(served - was_ready));
	exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

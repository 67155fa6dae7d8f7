#include "agent/home.h"

#include "agent/reply.h"
#include "plain/plain.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define JOURNAL "undo"

static char *home;
static pid_t owner;

char *home_path(const char *name)
{
	errno = 0;
	if (!home)
		die("the agent has no directory");
	return format("%s/%s", home, name);
}

static bool run_quietly(const char *command)
{
	pid_t child = fork();
	if (child == 0) {
		// A hang-up must not cut it short.
		setsid();
		int nothing = open("/dev/null", O_RDWR);
		for (int stream = 0; nothing >= 0 && stream <= STDERR_FILENO; stream++)
			dup2(nothing, stream);
		execlp("sh", "sh", "-c", command, (char *)NULL);
		_exit(PLAIN_FAILURE);
	}
	int status;
	return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

// The last change is undone first. The commands do no harm if they run twice.
static void undo(const char *directory)
{
	char *path = format("%s/" JOURNAL, directory);
	List commands = { 0 };
	fields_read(path, &commands);
	for (size_t i = commands.count; i-- > 0;)
		if (!run_quietly(commands.items[i]))
			reply(REPLY_NOT_UNDONE, commands.items[i]);
	unlink(path);
	free(commands.items);
	free(path);
}

static void undo_own(void)
{
	if (getpid() == owner)
		undo(home);
}

void home_claim(const char *folder)
{
	for (unsigned number = 0;; number++) {
		char *directory = format("%s/work-%u", folder, number);
		if (!home && mkdir(directory, 0777) != 0 && errno != EEXIST)
			die("cannot create %s", directory);
		int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (fd < 0 && !home)
			die("cannot enter %s", directory);
		if (fd < 0)
			break;
		// Some network file systems have no locks.
		bool free_to_use = flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
		if (free_to_use)
			undo(directory);
		if (free_to_use && !home)
			home = realpath(directory, NULL);
		else
			close(fd);
	}
	owner = getpid();
	atexit(undo_own);
}

void home_add_undo(const char *command)
{
	char *path = home_path(JOURNAL);
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	ssize_t size = (ssize_t)strlen(command) + 1;
	if (fd < 0 || write(fd, command, (size_t)size) != size || fsync(fd) != 0)
		reply_error("cannot write %s", path);
	close(fd);
	free(path);
}

#include "shim/tools.h"

#include "shim/session.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_real(const char *path, bool skip_caches)
{
	char resolved[PATH_MAX];
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, X_OK) != 0 ||
	    !realpath(path, resolved))
		return false;
	return !equals(base_name(resolved), SHIM_NAME) && !(skip_caches && equals(base_name(resolved), "ccache"));
}

static List path_directories(void)
{
	List directories = { 0 };
	const char *path = getenv("PATH");
	char *rest = format("%s", path ? path : "/usr/bin:/bin");
	for (const char *directory; (directory = strsep(&rest, ":"));)
		list_add(&directories, *directory ? directory : ".");
	return directories;
}

const char *tools_find(const char *name, bool skip_caches)
{
	if (strchr(name, '/') && is_real(name, skip_caches))
		return name;
	List directories = path_directories();
	for (size_t i = 0; i < directories.count; i++) {
		const char *candidate = format("%s/%s", directories.items[i], base_name(name));
		if (is_real(candidate, skip_caches))
			return candidate;
	}
	errno = 0;
	die("%s is not on PATH", base_name(name));
}

void tools_leave_session(void)
{
	List directories = path_directories();
	const char *path = NULL;
	for (size_t i = 0; i < directories.count; i++)
		if (access(format("%s/" SHIM_NAME, directories.items[i]), F_OK) != 0)
			path = path ? format("%s:%s", path, directories.items[i]) : directories.items[i];
	if (path)
		setenv("PATH", path, 1);
	unsetenv(SESSION_VARIABLE);
	// It is the last entry.
	const char *preload = getenv("LD_PRELOAD");
	if (preload && ends_with(preload, "/" INTERCEPT_NAME))
		setenv("LD_PRELOAD",
		       format("%.*s", (int)(strrchr(preload, ':') ? strrchr(preload, ':') - preload : 0), preload), 1);
}

List tools_command(const char *program, const List *words)
{
	List argv = { 0 };
	list_add(&argv, program);
	list_add_all(&argv, words);
	return argv;
}

void tools_exec(const List *argv)
{
	execvp(argv->items[0], (char *const *)argv->items);
	die("cannot run %s", argv->items[0]);
}

pid_t tools_start(const List *argv, int errors)
{
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
	pid_t child;
	if ((errno = posix_spawn(&child, argv->items[0], &actions, NULL, (char *const *)argv->items, environ)))
		die("cannot run %s", argv->items[0]);
	posix_spawn_file_actions_destroy(&actions);
	return child;
}

int tools_wait(pid_t child)
{
	int status;
	if (waitpid(child, &status, 0) < 0)
		die("cannot wait for the compiler");
	return status;
}

void tools_exit_if_failed(int wait_status)
{
	if (wait_status != 0)
		exit(WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status));
}

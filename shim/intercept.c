// A library for LD_PRELOAD that puts the shim in front of a compiler that is started by its path. It may run between
// vfork and exec, so it allocates nothing.
#include "shim/session.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static __typeof__(execve) *real_execve;
static __typeof__(execvpe) *real_execvpe;
static __typeof__(posix_spawn) *real_spawn;
static __typeof__(posix_spawnp) *real_spawnp;

__attribute__((constructor)) static void find_real_functions(void)
{
	real_execve = dlsym(RTLD_NEXT, "execve");
	real_execvpe = dlsym(RTLD_NEXT, "execvpe");
	real_spawn = dlsym(RTLD_NEXT, "posix_spawn");
	real_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
}

// [TRIPLE-]TOOL[-VERSION]
static bool is_tool(const char *name)
{
	static const char *const tools[] = { "cc", "c++", "gcc", "g++", "clang", "clang++", "ar", "ranlib", "nm" };
	const char *dash = strrchr(name, '-');
	size_t length =
		dash && dash[1 + strspn(dash + 1, "0123456789.")] == '\0' ? (size_t)(dash - name) : strlen(name);
	for (size_t i = 0; i < sizeof tools / sizeof *tools; i++) {
		size_t own = strlen(tools[i]);
		if (length >= own && memcmp(name + length - own, tools[i], own) == 0 &&
		    (length == own || name[length - own - 1] == '-'))
			return true;
	}
	return false;
}

static char *value_of(const char *prefix, char *const *environment)
{
	for (; environment && *environment; environment++)
		if (strncmp(*environment, prefix, strlen(prefix)) == 0)
			return *environment + strlen(prefix);
	return NULL;
}

static size_t count_of(char *const *argv)
{
	size_t count = 0;
	while (argv[count])
		count++;
	return count;
}

// Returns the program to run, and fills in its @words, which have room for two more than @argv.
static const char *reroute(const char *path, char *const *argv, char *const *environment, char **words)
{
	if (!real_spawnp)
		find_real_functions();
	bool wanted = argv[0] && strchr(path, '/') && is_tool(strrchr(path, '/') + 1) &&
		      value_of(SESSION_VARIABLE "=", environment) && access(path, X_OK) == 0;
	char *launcher = wanted ? value_of(LAUNCHER_VARIABLE "=", environment) : NULL;
	memcpy((void *)(words + (launcher != NULL)), (const void *)argv, (count_of(argv) + 1) * sizeof *argv);
	if (!launcher)
		return path;
	words[0] = launcher;
	words[1] = (char *)path;
	return launcher;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's own are reserved names.
int execve(const char *path, char *const argv[], char *const environment[])
{
	char *words[count_of(argv) + 2];
	const char *program = reroute(path, argv, environment, words);
	return real_execve(program, words, environment);
}

int execvpe(const char *path, char *const argv[], char *const environment[])
{
	char *words[count_of(argv) + 2];
	const char *program = reroute(path, argv, environment, words);
	return real_execvpe(program, words, environment);
}

int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

int execvp(const char *path, char *const argv[])
{
	return execvpe(path, argv, environ);
}

int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
		const posix_spawnattr_t *attributes, char *const argv[], char *const environment[])
{
	char *words[count_of(argv) + 2];
	const char *program = reroute(path, argv, environment, words);
	return real_spawn(child, program, actions, attributes, words, environment);
}

int posix_spawnp(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
		 const posix_spawnattr_t *attributes, char *const argv[], char *const environment[])
{
	char *words[count_of(argv) + 2];
	const char *program = reroute(path, argv, environment, words);
	return real_spawnp(child, program, actions, attributes, words, environment);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#include "shim/probes.h"

#include <stdlib.h>
#include <string.h>

static bool is_in_probe_directory(const char *path)
{
	static const char *const marks[] = { "/CMakeFiles/CMakeTmp/", "/CMakeFiles/CMakeScratch/", "/CompilerIdC/",
					     "/CompilerIdCXX/",	      "/_CMakeLTOTest-",	   "/meson-private/" };
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (strstr(path, marks[i]))
			return true;
	return false;
}

static bool is_temporary(const char *path)
{
	const char *temporary = getenv("TMPDIR");
	return path_within(path, "/tmp") || path_within(path, "/dev") || (temporary && path_within(path, temporary));
}

static bool is_probe_output(const Session *session, const char *output)
{
	const char *path = path_absolute(session, output);
	// Only the part of the path that the build chose says anything.
	const char *own = path_within(path, session->out);
	if (!own)
		own = path_within(path, session->root);
	return own ? is_in_probe_directory(own) : is_temporary(path);
}

static bool has_probe_name(const List *files)
{
	for (size_t i = 0; i < files->count; i++)
		if (after(base_name(files->items[i]), "conftest") || equals(files->items[i], "/dev/null"))
			return true;
	return false;
}

bool is_probe(const Session *session, const Arguments *arguments)
{
	return has_probe_name(&arguments->sources) || has_probe_name(&arguments->inputs) ||
	       is_probe_output(session, arguments->output ? arguments->output : "a.out");
}

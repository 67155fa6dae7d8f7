#include "pgo/version.h"

#include "pgo/indexed.h"

bool indexed_version_for(const Compiler *compiler, const char *directory, unsigned *version, GError **error)
{
	g_autoptr(Profile) empty = profile_new();
	empty->flags = PROFILE_FLAG_IR;
	g_autofree char *path = g_build_filename(directory, "probe.profdata", NULL);
	g_autofree char *flag = g_strconcat("-fprofile-use=", path, NULL);
	for (*version = INDEXED_LAST_VERSION;; --*version) {
		bool last = *version == INDEXED_FIRST_VERSION;
		if (!indexed_write(empty, *version, path, error))
			return false;
		g_autofree char *accepted = compiler_run(
			compiler, directory, STRV(flag, "-x", "c", "/dev/null", "-S", "-o", "-"), last ? error : NULL);
		if (accepted || last)
			return accepted != NULL;
	}
}

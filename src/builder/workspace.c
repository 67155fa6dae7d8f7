#include "builder/workspace.h"

#include "base/lists.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static char *choose_place(const char *root)
{
	g_autofree char *own = g_build_filename(root, WORKSPACE_FOLDER, NULL);
	if (access(file_exists(own) ? own : root, W_OK) == 0)
		return g_steal_pointer(&own);
	return g_strdup_printf("%s/rehone/tree-%08x/" WORKSPACE_FOLDER, g_get_user_cache_dir(), g_str_hash(root));
}

Workspace *workspace_open(const char *root, GError **error)
{
	g_autoptr(Workspace) workspace = g_new0(Workspace, 1);
	*workspace = (Workspace){ choose_place(root), -1 };
	g_autofree char *ignore = workspace_path(workspace, ".gitignore", NULL);
	if (!file_exists(ignore) && !file_write_text(ignore, "*\n", error))
		return NULL;
	// It may be a link to a larger disk, and compilers see real paths.
	char *resolved = path_resolve(workspace->path);
	g_free(workspace->path);
	workspace->path = resolved;

	g_autofree char *lock = workspace_path(workspace, "lock", NULL);
	workspace->lock = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (workspace->lock >= 0 && flock(workspace->lock, LOCK_EX | LOCK_NB) == 0)
		return g_steal_pointer(&workspace);
	if (errno == EWOULDBLOCK)
		fail(error, REHONE_ERROR_FAILED, "another rehone is working in %s. Wait for it to finish", root);
	else
		fail_errno(error, REHONE_ERROR_FAILED, "cannot lock %s", path_for_user(lock));
	return NULL;
}

void workspace_close(Workspace *workspace)
{
	descriptor_close(&workspace->lock);
	g_free(workspace->path);
	g_free(workspace);
}

char *workspace_path(const Workspace *workspace, const char *folder, const char *name)
{
	return g_build_filename(workspace->path, folder, name, NULL);
}

bool workspace_ignores(const char *name)
{
	return g_strv_contains(STRV(WORKSPACE_FOLDER, ".git", ".hg", ".svn", ".repo", ".jj"), name);
}

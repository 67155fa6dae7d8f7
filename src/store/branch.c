#include "store/branch.h"

#include "base/process.h"

static bool is_in_repo_checkout(const char *top)
{
	for (g_autofree char *directory = g_strdup(top); strrchr(directory, '/'); *strrchr(directory, '/') = '\0') {
		g_autofree char *mark = g_build_filename(directory, ".repo", NULL);
		if (g_file_test(mark, G_FILE_TEST_IS_DIR))
			return true;
	}
	return false;
}

static bool enter(void *context, GError **error)
{
	const Branch *branch = context;
	if (!is_in_repo_checkout(branch->git->top))
		return git_do(branch->git, STRV("checkout", "--quiet", branch->name, "--"), error);
	g_autofree char *said = process_capture(STRV("repo", "start", branch->name, "."), branch->git->top, error);
	return said != NULL;
}

static bool go_back(void *context, GError **error)
{
	const Branch *branch = context;
	return git_do(branch->git, STRV("checkout", "--quiet", branch->previous, "--"), error) &&
	       (!branch->is_new || git_do(branch->git, STRV("branch", "--quiet", "-D", branch->name), error));
}

bool branch_start(Branch *branch, const Git *git, const char *name, GError **error)
{
	g_autofree char *reference = g_strconcat("refs/heads/", name, NULL);
	g_autofree char *tip = git_resolve(git, reference);
	g_autofree char *current = git_current_branch(git);
	bool is_current = g_strcmp0(current, name) == 0;
	*branch = (Branch){ .git = git, .name = g_strdup(name), .is_new = !tip && !is_current };
	if (is_current || (!tip && !is_in_repo_checkout(git->top)))
		return true;
	branch->previous = current ? g_steal_pointer(&current) : git_resolve(git, "HEAD");
	return process_finish_regardless(enter, branch, error);
}

const char *branch_to_create(const Branch *branch)
{
	return branch->is_new && !branch->previous ? branch->name : NULL;
}

void branch_clear(Branch *branch)
{
	if (branch->previous && !branch->is_wanted)
		process_finish_regardless(go_back, branch, NULL);
	g_free(branch->name);
	g_free(branch->previous);
}

// The branch on which an update is committed.
#pragma once

#include "store/git.h"

typedef struct {
	const Git *git;
	char *name;
	char *previous; // The branch or the commit that was left, or NULL if HEAD has not moved.
	bool is_new;
	bool is_wanted; // Otherwise clearing it goes back to `previous`.
} Branch;

// In a checkout of `repo`, runs `repo start`. Elsewhere it checks the branch out if it exists, and else does nothing.
bool branch_start(Branch *branch, const Git *git, const char *name, GError **error);
// The name, if the commits have yet to create it; or NULL.
const char *branch_to_create(const Branch *branch);
void branch_clear(Branch *branch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Branch, branch_clear)

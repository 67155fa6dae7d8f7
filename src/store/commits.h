// Commits that are made aside, on top of HEAD, and then land together. Until then the branch, the index and the
// files are as they were, and nothing else that is staged or modified gets into them.
#pragma once

#include "store/git.h"

typedef struct Commits Commits;

Commits *commits_begin(const Git *git, GError **error);
void commits_free(Commits *commits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Commits, commits_free)

// These change the next commit. Paths are absolute. @source may be @path itself, and must last until the landing.
void commits_put(Commits *commits, const char *path, const char *source);
bool commits_put_text(Commits *commits, const char *path, const char *text, GError **error);
void commits_remove(Commits *commits, const char *path, bool keep_file);
// Makes a commit of those changes, with git's pre-commit and commit-msg hooks, unless they change nothing.
// Sets @hash to that of the commit, which @commits owns, or to NULL.
bool commits_make(Commits *commits, const char *message, const char **hash, GError **error);
// The last commit, or HEAD; NULL in an empty repository.
const char *commits_tip(const Commits *commits);
// Moves the current branch to the tip or, if it is not NULL, starts @new_branch there. Then the index and the files
// follow. Once it has begun, it ends even if we are killed.
bool commits_land(Commits *commits, const char *new_branch, GError **error);

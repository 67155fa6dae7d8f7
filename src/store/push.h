// Sends a commit to a git remote.
#pragma once

#include "store/git.h"

typedef struct Push Push;

// @remote and @branch default to those that the current branch follows. @netrc may be NULL.
Push *push_new(const Git *git, const char *remote, const char *branch, const char *netrc, GError **error);
void push_free(Push *push);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Push, push_free)

// Never by force.
bool push_send(const Push *push, const char *commit, GError **error);
// "main on origin"
const char *push_destination(const Push *push);

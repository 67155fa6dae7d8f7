// Copies of our files on a remote target. Each lies at its own absolute path below one directory there, so relative
// paths mean the same on both sides.
#pragma once

#include "target/job.h"
#include "target/link.h"

typedef struct Mirror Mirror;

// @home is the agent's.
Mirror *mirror_new(AgentLink *link, const char *home);
void mirror_free(Mirror *mirror);

// Where our @path is, or would be, there.
char *mirror_path(const Mirror *mirror, const char *path);
// The other way; NULL if @path is not one of the copies.
const char *mirror_original(const Mirror *mirror, const char *path);
// @text with each path below our current directory changed to that of its copy.
char *mirror_rewrite(const Mirror *mirror, const char *text);

// The other way, for every copy's path in @text.
char *mirror_restore(const Mirror *mirror, const char *text);

// These take effect with the next mirror_send(). The first takes a file or a tree.
bool mirror_add(Mirror *mirror, const char *path, GError **error);
void mirror_add_directory(Mirror *mirror, const char *path);
// Sends what the target lacks.
bool mirror_send(Mirror *mirror, GError **error);
// Replaces our @path with the target's @source, a file or a tree; if that is absent, ours is removed.
bool mirror_pull(Mirror *mirror, const char *source, const char *path, GError **error);

// The agent's own directory on the target, and its journal of what is to be put back.
#pragma once

// Takes the first directory in @folder that no other agent has, and undoes what dead agents have left.
void home_claim(const char *folder);
// The path of @name there. The caller frees it.
char *home_path(const char *name);
// See REQUEST_UNDO.
void home_add_undo(const char *command);

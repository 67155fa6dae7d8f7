// `rehone flags`: the flags of a stored recipe, for a build run without rehone.
#pragma once

#include "project/project.h"

typedef struct {
	char *toolchain;
	Strings *compile;
	Strings *link;
} Flags;

// @compiler is a command, or NULL if one toolchain has profiles or $CC says which. @binary is the one whose order
// is wanted, or NULL for the first. Writing an order out takes a link, so this may run the build in rehone-out/.
Flags *flags_for(Project *project, const char *compiler, const char *binary, GError **error);
void flags_free(Flags *flags);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flags, flags_free)

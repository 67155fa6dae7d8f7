// An ART on a target: where its programs are, and what its files say.
#pragma once

#include "target/target.h"

// Each list multiplies the sides. One that was not given is NULL.
typedef struct {
	char **modes; // 32 or 64.
	char **compiler_modes;
	char **android_roots;
	char *chroot;
} ArtOptions;

// One of each. A text that was not given is NULL. It borrows them.
typedef struct {
	const char *command; // What the side runs.
	const char *mode;
	const char *compiler_mode;
	const char *android_root;
	const char *chroot;
} ArtChoice;

// An ArtChoice for each combination of @commands, which may be NULL, and of the options. @labels gets a name for each.
GArray *art_choices(char **commands, const ArtOptions *options, const char *plain_label, Strings *labels,
		    GError **error);

typedef struct {
	Strings *prefix; // Enters the chroot, and sets the environment.
	char *dalvikvm; // Either is NULL if it is not there.
	char *dex2oat;
	const char *isa;
	char *identity; // Changes when compiled code may no longer fit.
} Art;

Art *art_find(Target *target, const ArtChoice *choice, GError **error);
void art_free(Art *art);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Art, art_free)
// Its prefix and its dex2oat. Fails if it has none.
Strings *art_compiler_command(const Art *art, const Target *target, GError **error);
// The compiler filter for a value of --compiler-mode, which may be NULL.
const char *art_filter(const char *compiler_mode);
// The value under @key in the header of an OAT file, or NULL.
char *oat_header_value(GBytes *oat, const char *key);

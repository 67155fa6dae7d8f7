// A folder of profiles for one toolchain, and the manifest that says how to build with them.
// docs/profiles.md gives the format.
#pragma once

#include "base/json.h"

#define MANIFEST_FILE "manifest.json"
// A link flag that starts so is left out unless some step links with -flto, since GNU ld would refuse it.
#define LTO_OPTION "-Wl,-plugin-opt="

// Among the notes: the sum of the profile's counts.
#define NOTE_COUNTS "total_count"

// What one stage adds to a build. Flags may hold $PROFILES, the folder, and $ROOT, the top of the sources.
typedef struct {
	char *stage;
	Strings *compile_flags;
	Strings *link_flags;
	Strings *bolt_flags; // With any, BOLT rewrites each binary. $NAME is the name under which that is linked.
	char *folder; // Where its files are now.
	Strings *files; // Relative to that.
	char *made_under; // The manifest_profile_hash() of the build that it was made from, or NULL if that does not
			  // matter.
} Step;

// Steps are shared between manifests.
Step *step_new(const char *stage, const char *folder);
Step *step_ref(Step *step);
void step_unref(Step *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Step, step_unref)

typedef struct {
	char *toolchain;
	char *build; // NULL if it could not be stored. So may `clean` be.
	char *clean;
	Strings *binaries; // As the user named them.
	Strings *links; // The names under which they are linked.
	GPtrArray *steps;
	bool intercepts; // As in Project.
	json_t *notes; // Provenance and gain: keys for people, which a build does not read.
} Manifest;

Manifest *manifest_new(const char *toolchain);
Manifest *manifest_copy(const Manifest *manifest);
void manifest_free(Manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_free)

// NULL if the stage is not in it.
Step *manifest_step(const Manifest *manifest, const char *stage);
// "pgo+lto"
char *manifest_label(const Manifest *manifest);
// Tells a recipe from any that builds something else.
char *manifest_hash(const Manifest *manifest);
// Tells one PGO profile from another, and from none.
char *manifest_profile_hash(const Manifest *manifest);
// The flags of every step, with their variables replaced.
Strings *manifest_flags(const Manifest *manifest, bool link, const char *folder, const char *root);

// With @verify, each file must have the hash that it was stored with.
Manifest *manifest_load(const char *folder, bool verify, GError **error);
// Copies the steps' files into @folder and writes the manifest there.
bool manifest_save(const Manifest *manifest, const char *folder, GError **error);

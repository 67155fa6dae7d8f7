// A JVM or an ART on a target, with a suite's classes in place.
#pragma once

#include "art/art.h"
#include "art/java_sources.h"

#define OUR_RUNNER "rehone.Runner"

typedef struct {
	Target *target;
	bool is_art;
	Strings *command; // Runs the class that follows it.
	guint flags_at; // Where more options for the runtime can go in that; 0 if there is no telling.
	char *directory; // On the target, as seen from outside a chroot. Commands run in it.
} Runtime;

typedef struct {
	const JavaSources *sources;
	const Strings *class_path;
	const char *directory; // Ours, for this suite.
	guint side;
	const GPtrArray *training; // For speed-profile: Strings, each the arguments of a run that makes the profile.
} RuntimeSetting;

// Whether @choice means an ART.
bool runtime_is_art(const Target *target, const ArtChoice *choice);
// For an ART, it compiles the classes unless that is done, and checks what will run. @compiled is then set.
Runtime *runtime_prepare(Target *target, const ArtChoice *choice, const RuntimeSetting *setting, bool *compiled,
			 GError **error);
void runtime_free(Runtime *runtime);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runtime, runtime_free)

// The words that run @arguments, a class and its own, with more @flags for the runtime. Those may be NULL.
Strings *runtime_words(const Runtime *runtime, const char *const *flags, const char *const *arguments);
Job *runtime_job(const Runtime *runtime, const char *what, const char *const *flags, const char *const *arguments);

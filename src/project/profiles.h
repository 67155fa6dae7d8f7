// The project's profiles/ folder, which is committed.
#pragma once

#include "project/manifest.h"
#include "project/project.h"

// The folder of one toolchain, whether or not it exists.
char *profiles_folder(const Project *project, const char *toolchain);
// Whether a file at this path below profiles/ is of a kind that we store.
bool profiles_is_ours(const char *relative);
// What a folder's .gitignore at @path should hold, or NULL if the user has written their own.
const char *profiles_ignore_rules(const char *path, bool behind_pointers);
// Every stored Manifest, verified, after fetching the files that it lacks. Fails if there is none.
GPtrArray *profiles_load_all(const Project *project, GError **error);
// Takes the build settings that the project lacks from the manifests, if they agree.
bool profiles_complete_project(const GPtrArray *manifests, Project *project, GError **error);
// Replaces the toolchain's folder in one step. Files in it that the old manifest does not list stay.
bool profiles_store(const Project *project, const Manifest *manifest, GError **error);

// The project's profiles/ folder, which is committed.
#pragma once

#include "project/manifest.h"
#include "project/project.h"

// The folder of one toolchain, whether or not it exists.
char *profiles_folder(const Project *project, const char *toolchain);
// Every stored Manifest, verified. Fails if there is none.
GPtrArray *profiles_load_all(const Project *project, GError **error);
// Takes the build settings that the project lacks from the manifests, if they agree.
bool profiles_complete_project(const GPtrArray *manifests, Project *project, GError **error);
// Replaces the toolchain's folder in one step. Files in it that the old manifest does not list stay.
bool profiles_store(const Project *project, const Manifest *manifest, GError **error);

// Compiles what has changed in a suite.
#pragma once

#include "art/java_sources.h"

// A text that was not given is NULL.
typedef struct {
	char *javac; // A command, perhaps with options.
	char *d8;
} JavaTools;

// Brings the classes in @directory up to date, and returns the class path. With @for_dex, that is one dex archive.
// @compiled gets the number of files that were compiled.
Strings *java_build(const JavaSources *sources, const JavaTools *tools, bool for_dex, const char *directory,
		    guint *compiled, GError **error);

#define DEX_ARCHIVE "bench.apk"

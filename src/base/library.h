// Loads a shared library on first use, for those that would add milliseconds to every start.
#pragma once

#include <dlfcn.h>
#include <glib.h>
#include <stdbool.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define LIBRARY_DECLARE(name) __typeof__(name) *name;
#define LIBRARY_FIND(name) complete = complete && (library.name = dlsym(handle, #name));

// Defines `library`, with a member for each function that FOR_EACH_FUNCTION(X) passes to X, and `library_load()`.
#define DEFINE_LIBRARY(file, FOR_EACH_FUNCTION)                                                                        \
	static struct {                                                                                                \
		FOR_EACH_FUNCTION(LIBRARY_DECLARE)                                                                     \
	} library;                                                                                                     \
                                                                                                                       \
	static void *library_open(void *unused G_GNUC_UNUSED)                                                          \
	{                                                                                                              \
		void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);                                                   \
		bool complete = handle;                                                                                \
		FOR_EACH_FUNCTION(LIBRARY_FIND)                                                                        \
		return complete ? handle : NULL;                                                                       \
	}                                                                                                              \
                                                                                                                       \
	static bool library_load(void)                                                                                 \
	{                                                                                                              \
		static GOnce loaded = G_ONCE_INIT;                                                                     \
		return g_once(&loaded, library_open, NULL);                                                            \
	}

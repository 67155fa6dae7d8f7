// Which compiler a command is.
#pragma once

#include "base/error.h"
#include "base/lists.h"

typedef enum {
	COMPILER_GCC,
	COMPILER_CLANG,
	COMPILER_RUST,
	COMPILER_FAMILY_COUNT,
} CompilerFamily;

typedef struct {
	Strings *command; // The program, and the flags that choose its target.
	CompilerFamily family;
	unsigned major;
	char *version; // Such as "gcc 12.2.0".
	char *triple;
	char *toolchain; // TRIPLE-COMPILER, the name of its folder in profiles/.
} Compiler;

// Fails with REHONE_ERROR_INPUT for one that is not GCC, clang or rustc.
Compiler *compiler_identify(const char *const *command, GError **error);
void compiler_free(Compiler *compiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compiler, compiler_free)

// Runs it with more arguments, in @directory (NULL for ours), and returns its output.
char *compiler_run(const Compiler *compiler, const char *directory, const char *const *arguments, GError **error);
// The plugin with which ar and nm read its LTO objects, or NULL if that is not installed.
char *compiler_lto_plugin(const Compiler *compiler);
// GCC's gcov-tool, which must be of the compiler's own version.
char *compiler_gcov_tool(const Compiler *compiler, GError **error);

// Which linker a compiler uses, and what the two can do together.
#pragma once

#include "toolchain/compiler.h"

typedef enum {
	LINKER_GNU,
	LINKER_GOLD,
	LINKER_LLD,
	LINKER_OTHER,
} Linker;

// @driver is a compiler with the flags that choose its target and its linker.
bool linker_identify(const char *const *driver, Linker *linker, GError **error);
// Links a small program with @flags, as LINKER_PROBE in @directory.
bool linker_try(const Compiler *compiler, const Strings *flags, const char *directory, GError **error);
#define LINKER_PROBE "probe"

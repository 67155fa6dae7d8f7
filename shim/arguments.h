// A compiler's command line, as GCC and clang read it.
#pragma once

#include "plain/plain.h"

typedef enum {
	ACTION_OTHER, // Preprocessing, questions, assembly output, partial links.
	ACTION_COMPILE,
	ACTION_LINK, // With or without sources.
} Action;

typedef struct {
	Action action;
	List words; // With response files expanded.
	const char *output; // NULL if there is no -o.
	List sources; // C and C++, and headers to precompile.
	List inputs; // Every other file.
	List library_directories;
	List libraries;
	List target_flags;
	List linker_flags;
	const char *level; // The last -O flag, unless that is -O0.
	bool precompiles_header;
	bool lto;
	bool strips;
	bool own_map;
	bool no_standard_libraries;
} Arguments;

// @given does not include the compiler.
Arguments arguments_parse(const List *given);
// The files that the linker will read: the inputs, and the archives that -l finds through -L.
List arguments_link_inputs(const Arguments *arguments);
// @words without those that make the linker drop the symbol table.
List arguments_without_strip(const List *words);
// Whether the option @word takes the next word as its value.
bool arguments_takes_value(const char *word);

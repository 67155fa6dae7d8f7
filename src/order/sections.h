// The input sections that hold a unit, for the linkers that order by section. A function's section is not always
// .text.NAME: GCC puts main in .text.startup.main, and aliases share one section.
#pragma once

#include "base/lists.h"
#include "order/program.h"

typedef struct SectionFinder SectionFinder;

// It goes by the program's link map; or else by the object files and archives in @objects, which may name
// directories and may be NULL; or else by the names that compilers give.
SectionFinder *section_finder_new(const Program *program, const char *const *objects, GError **error);
void section_finder_free(SectionFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SectionFinder, section_finder_free)

// Adds to @names each section that the unit may be in. Returns the pattern of the file, for a linker script: "*"
// unless other files have a section of that name.
char *section_finder_find(const SectionFinder *finder, const Unit *unit, Strings *names);
// The pattern that selects PATH or ARCHIVE(MEMBER) in a linker script.
char *sections_file_pattern(const char *file);

// Finds the files that a recording names. A file of another build is never used.
#pragma once

#include "profile/module.h"

#define VDSO "[vdso]"

// Sets `code`, `symbols` and `debug`, as far as there are files that hold them, and `problem`. Does so once.
void module_find_files(Module *module);
// The first file that could be @path of the recorded machine, in the origin's directories or here; or NULL.
char *origin_find_file(const Origin *origin, const char *path, bool here_too);
// The directory in which perf keeps its copies of that build.
char *perf_cache_of(const char *build_id);
bool build_ids_equal(const char *a, const char *b);

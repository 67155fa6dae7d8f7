// Finds a program's units by name, also by the names that they had in another build.
#pragma once

#include "order/program.h"

typedef struct NameIndex NameIndex;

NameIndex *name_index_new(const Program *program);
void name_index_free(NameIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NameIndex, name_index_free)

// Each of these appends to @found. Where several units fit, @source (which may be NULL) picks those of that file.
void name_index_exact(const NameIndex *index, const char *name, const char *source, Units *found);
// Those whose names differ only in what compilers add and change: .llvm.N, .isra.0, Rust's hashes and the like.
// The cold part of a function is kept apart from the function.
void name_index_related(NameIndex *index, const char *name, const char *source, Units *found);
// Whether units other than this one have its name.
bool name_index_is_ambiguous(const NameIndex *index, const char *name);

// The machine outliner numbers its functions anew in each build.
bool name_is_outlined(const char *name);

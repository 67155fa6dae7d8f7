// The requests that move files. protocol.h explains them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Returns false if @field, of @size bytes, is not one of them.
bool files_serve(const char *field, size_t size);
// One that is absent is no error. Otherwise it replies with one.
bool files_remove_tree(const char *path);

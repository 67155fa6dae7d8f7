// Where each input section went, from the -Map file of GNU ld, gold or lld.
#pragma once

#include "base/error.h"

typedef struct {
	const char *name;
	const char *file; // PATH or ARCHIVE(MEMBER); NULL if the linker has merged it from several.
	guint64 address;
	guint64 size;
} InputSection;

typedef struct {
	GArray *sections; // InputSection: those of .text and .rodata, by address.
	char *text;
} LinkMap;

LinkMap *link_map_load(const char *path, GError **error);
void link_map_free(LinkMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinkMap, link_map_free)

// The section that holds @address, or NULL.
const InputSection *link_map_find(const LinkMap *map, guint64 address);

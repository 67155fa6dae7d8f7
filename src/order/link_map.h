// Where each input section went, from the -Map file of GNU ld or gold.
#pragma once

#include "base/error.h"

typedef struct {
	const char *name;
	const char *file; // PATH, or ARCHIVE(MEMBER).
	guint64 address;
	guint64 size;
} InputSection;

typedef struct {
	GArray *code; // InputSection: those of .text, by address.
	char *text;
} LinkMap;

LinkMap *link_map_load(const char *path, GError **error);
void link_map_free(LinkMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinkMap, link_map_free)

// The code section that holds @address, or NULL.
const InputSection *link_map_find(const LinkMap *map, guint64 address);

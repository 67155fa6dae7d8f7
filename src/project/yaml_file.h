// A YAML file of settings, with errors that give the line.
#pragma once

#include "base/error.h"
#include "base/lists.h"

#include <yaml.h>

typedef struct {
	char *path;
	yaml_document_t document;
} YamlFile;

YamlFile *yaml_file_load(const char *path, GError **error);
void yaml_file_free(YamlFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(YamlFile, yaml_file_free)

// "PATH:LINE: @key"
char *yaml_where(const YamlFile *file, const yaml_node_t *node, const char *key);
bool yaml_fail(const YamlFile *file, const yaml_node_t *node, GError **error, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

// The items of a sequence; or any other node alone, so that a list of one needs no brackets.
GPtrArray *yaml_items(YamlFile *file, yaml_node_t *node);
// The text of a scalar, or NULL with @error set.
const char *yaml_text(const YamlFile *file, const yaml_node_t *node, const char *key, GError **error);
bool yaml_texts(YamlFile *file, yaml_node_t *node, const char *key, Strings *texts, GError **error);

typedef bool YamlVisitor(YamlFile *file, const char *key, yaml_node_t *value, void *context, GError **error);
// Visits each entry of a mapping. Refuses a repeated key, and one that is not in @keys unless that is NULL.
bool yaml_each(YamlFile *file, const yaml_node_t *mapping, const char *const *keys, YamlVisitor *visit, void *context,
	       GError **error);

#include "project/yaml_file.h"

#include "base/files.h"
#include "base/text.h"

enum {
	MAX_BYTES = 1 << 20,
	// libyaml takes time that grows with the square of the nesting.
	MAX_DEPTH = 32,
};

static bool fail_syntax(const char *path, const yaml_parser_t *parser, const char *text, GError **error)
{
	if (parser->error == YAML_READER_ERROR)
		return fail(error, REHONE_ERROR_INPUT, "%s: %s at byte %zu. Save the file as UTF-8", path,
			    parser->problem, parser->problem_offset);
	const char *hint = "If a value holds ': ' or ' #', or starts with a quote, '*', '&', '[' or '{', put all of it "
			   "in single quotes";
	if (strstr(text, "\n\t"))
		hint = "Indent with spaces, not tabs";
	return fail(error, REHONE_ERROR_INPUT, "%s:%zu: %s. %s", path, parser->problem_mark.line + 1, parser->problem,
		    hint);
}

static void parser_open(yaml_parser_t *parser, GBytes *bytes)
{
	size_t size;
	const unsigned char *data = g_bytes_get_data(bytes, &size);
	yaml_parser_initialize(parser);
	yaml_parser_set_input_string(parser, size ? data : (const unsigned char *)"", size);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)

static bool check_structure(const char *path, GBytes *bytes, GError **error)
{

	g_auto(yaml_parser_t) parser;
	parser_open(&parser, bytes);
	int depth = 0;
	int documents = 0;
	// A syntax error ends this, and is reported when the document is loaded.
	for (yaml_event_t event; yaml_parser_parse(&parser, &event) && event.type != YAML_NO_EVENT;) {
		depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
		depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
		documents += event.type == YAML_DOCUMENT_START_EVENT;
		size_t line = event.start_mark.line + 1;
		bool second_document = documents > 1 && depth > 0;
		yaml_event_delete(&event);
		if (depth > MAX_DEPTH)
			return fail(error, REHONE_ERROR_INPUT, "%s:%zu: nested deeper than the limit of %d", path, line,
				    MAX_DEPTH);
		if (second_document)
			return fail(error, REHONE_ERROR_INPUT, "%s:%zu: a second document. Remove the '---' before it",
				    path, line);
	}
	return true;
}

YamlFile *yaml_file_load(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_check_size(path, MAX_BYTES, error) ? file_read(path, error) : NULL;
	if (!bytes || !check_structure(path, bytes, error))
		return NULL;
	g_auto(yaml_parser_t) parser;
	parser_open(&parser, bytes);
	g_autofree YamlFile *file = g_new0(YamlFile, 1);
	if (!yaml_parser_load(&parser, &file->document)) {
		g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
		fail_syntax(path, &parser, text, error);
		return NULL;
	}
	file->path = g_strdup(path);
	return g_steal_pointer(&file);
}

void yaml_file_free(YamlFile *file)
{
	yaml_document_delete(&file->document);
	g_free(file->path);
	g_free(file);
}

char *yaml_where(const YamlFile *file, const yaml_node_t *node, const char *key)
{
	return g_strdup_printf("%s:%zu: %s", file->path, node->start_mark.line + 1, key);
}

bool yaml_fail(const YamlFile *file, const yaml_node_t *node, GError **error, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *problem = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_autofree char *message = yaml_where(file, node, problem);
	return fail(error, REHONE_ERROR_INPUT, "%s", message);
}

static bool is_blank(const yaml_node_t *node)
{
	return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
	       g_strv_contains(STRV("", "~", "null"), (const char *)node->data.scalar.value);
}

GPtrArray *yaml_items(YamlFile *file, yaml_node_t *node)
{
	GPtrArray *items = g_ptr_array_new();
	if (node->type != YAML_SEQUENCE_NODE) {
		g_ptr_array_add(items, node);
		return items;
	}
	for (const yaml_node_item_t *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
	     item++)
		g_ptr_array_add(items, yaml_document_get_node(&file->document, *item));
	return items;
}

const char *yaml_text(const YamlFile *file, const yaml_node_t *node, const char *key, GError **error)
{
	if (node->type == YAML_SCALAR_NODE)
		return (const char *)node->data.scalar.value;
	yaml_fail(file, node, error, "%s must be text, not a %s. If it holds ': ' or starts with '[' or '{', quote it",
		  key, node->type == YAML_SEQUENCE_NODE ? "list" : "mapping");
	return NULL;
}

bool yaml_texts(YamlFile *file, yaml_node_t *node, const char *key, Strings *texts, GError **error)
{
	g_autoptr(GPtrArray) items = yaml_items(file, node);
	FOR_EACH(const yaml_node_t, item, items) {
		const char *text = yaml_text(file, item, key, error);
		if (!text)
			return false;
		strings_add(texts, text);
	}
	return true;
}

static bool fail_unknown_key(const YamlFile *file, const yaml_node_t *node, const char *key, const char *const *keys,
			     GError **error)
{
	if (strchr(key, ' ') || key[0] == '$')
		return yaml_fail(file, node, error,
				 "'%s' is read as a key, because ': ' follows it. Quote the whole value", key);
	return yaml_fail(file, node, error, "unknown key '%s'. Did you mean '%s'?", key, text_nearest(key, keys));
}

typedef struct {
	const char *const *keys;
	YamlVisitor *visit;
	void *context;
	GHashTable *seen;
} Reader;

// Sets @merged to the value of the key <<. With no @merged, this is such a value, and its entries yield to those seen.
static bool read_entries(YamlFile *file, const yaml_node_t *mapping, const Reader *reader, const yaml_node_t **merged,
			 GError **error)
{
	if (mapping->type != YAML_MAPPING_NODE)
		return is_blank(mapping) ||
		       yaml_fail(file, mapping, error, "expected lines of 'key: value', with a space after each colon");
	for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start; pair < mapping->data.mapping.pairs.top;
	     pair++) {
		const yaml_node_t *key_node = yaml_document_get_node(&file->document, pair->key);
		yaml_node_t *value = yaml_document_get_node(&file->document, pair->value);
		const char *key = yaml_text(file, key_node, "a key", error);
		if (!key)
			return false;
		bool merges = g_str_equal(key, "<<");
		if (merges && !merged)
			return yaml_fail(file, key_node, error, "what is merged with << cannot have a << of its own");
		if (reader->keys && !merges && !g_strv_contains(reader->keys, key))
			return fail_unknown_key(file, key_node, key, reader->keys, error);
		bool is_new = g_hash_table_add(reader->seen, (char *)key);
		if (!is_new && merged)
			return yaml_fail(file, key_node, error, "'%s' is given twice. For several values, write a list",
					 key);
		if (merges)
			*merged = value;
		// A setting with no value is not given; a free-form entry, such as a variable, is empty.
		else if (is_new && (!reader->keys || !is_blank(value)) &&
			 !reader->visit(file, key, value, reader->context, error))
			return false;
	}
	return true;
}

bool yaml_each(YamlFile *file, const yaml_node_t *mapping, const char *const *keys, YamlVisitor *visit, void *context,
	       GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	Reader reader = { keys, visit, context, seen };
	const yaml_node_t *merged = NULL;
	return read_entries(file, mapping, &reader, &merged, error) &&
	       (!merged || read_entries(file, merged, &reader, NULL, error));
}

#include "art/java_sources.h"

#include "base/text.h"
#include "base/tree.h"
#include "builder/workspace.h"

#define FRAMEWORK "org/linaro/bench/"
#define LIST_PLACE "<to be filled by the build system>"

static const char runner[] = {
#include "Runner.java.inc"
	0
};

// What is needed only while the hashes are worked out.
typedef struct {
	char *own_hash;
	GHashTable *words;
	GArray *uses;
} Scan;

static void file_free(void *pointer)
{
	JavaFile *file = pointer;
	g_free(file->path);
	g_free(file->id);
	g_ptr_array_unref(file->types);
	g_free(file->hash);
	g_free(file);
}

static void scan_free(void *pointer)
{
	Scan *scan = pointer;
	g_free(scan->own_hash);
	g_hash_table_unref(scan->words);
	g_array_unref(scan->uses);
	g_free(scan);
}

void java_sources_free(JavaSources *sources)
{
	g_free(sources->root);
	g_ptr_array_unref(sources->benchmarks);
	g_ptr_array_unref(sources->files);
	g_ptr_array_unref(sources->jars);
	g_free(sources->resources);
	g_free(sources);
}

// Its words and signs, without comments and literals.
static Strings *tokens_of(const char *text)
{
	Strings *tokens = strings_new();
	for (const char *at = text; *at;) {
		size_t length = strspn(at, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_$");
		const char *end = g_str_has_prefix(at, "//")	   ? "\n"
				  : g_str_has_prefix(at, "/*")	   ? "*/"
				  : g_str_has_prefix(at, "\"\"\"") ? "\"\"\""
								   : NULL;
		if (end) {
			const char *found = strstr(at + 2, end);
			at = found ? found + strlen(end) : at + strlen(at);
		} else if (*at == '"' || *at == '\'') {
			char quote = *at++;
			while (*at && *at != quote)
				at += *at == '\\' && at[1] ? 2 : 1;
			at += *at == quote;
		} else {
			if (!g_ascii_isspace(*at))
				g_ptr_array_add(tokens, g_strndup(at, MAX(length, 1)));
			at += MAX(length, 1);
		}
	}
	return tokens;
}

static bool follow(char *const *token, const char *const *wanted)
{
	for (; *wanted; wanted++, token++)
		if (!*token || !g_pattern_match_simple(*wanted, *token))
			return false;
	return true;
}

static void describe(JavaFile *file, const Strings *tokens, Scan *scan)
{
	g_autoptr(GString) id = g_string_new(NULL);
	int depth = 0;
	for (char *const *token = (char *const *)strings_strv(tokens); *token; token++) {
		g_hash_table_add(scan->words, g_strdup(*token));
		depth += (**token == '{') - (**token == '}');
		for (char *const *part = token + 1;
		     depth == 0 && g_str_equal(*token, "package") && *part && **part != ';'; part++)
			g_string_append_printf(id, "%s", **part == '.' ? "/" : *part);
		if (depth == 0 && token[1] && g_strv_contains(STRV("class", "interface", "enum", "record"), *token))
			strings_add(file->types, token[1]);
		file->times |= depth == 1 && g_str_has_prefix(*token, "time") &&
			       (follow(token + 1, STRV("(", "int", "*", ")")) ||
				follow(token + 1, STRV("(", "final", "int", "*", ")")));
		file->has_main |= depth == 1 && g_str_equal(*token, "void") && follow(token + 1, STRV("main", "("));
	}
	const char *name = path_name(file->path);
	file->id =
		g_strdup_printf("%s%s%.*s", id->str, id->len ? "/" : "", (int)(strlen(name) - strlen(".java")), name);
}

static bool add_file(JavaSources *sources, GPtrArray *scans, const char *path, bool may_be_run, GError **error)
{
	g_autofree char *text = text_read(path, error);
	if (!text)
		return false;
	JavaFile *file = g_memdup2(&(JavaFile){ .path = g_strdup(path), .types = strings_new() }, sizeof *file);
	Scan *scan = g_new(Scan, 1);
	*scan = (Scan){ g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1), string_set_new(),
			g_array_new(FALSE, FALSE, sizeof(guint)) };
	g_ptr_array_add(sources->files, file);
	g_ptr_array_add(scans, scan);
	g_autoptr(Strings) tokens = tokens_of(text);
	describe(file, tokens, scan);
	sources->has_own_runner |= g_str_equal(file->id, FRAMEWORK "RunBench");
	sources->has_own_calibrator |= g_str_equal(file->id, FRAMEWORK "CalibrateBench");
	if (may_be_run && !g_str_has_prefix(file->id, FRAMEWORK) && (file->times || file->has_main))
		g_ptr_array_add(sources->benchmarks, file);
	return true;
}

// A file may use each type that it names. That is too many at times, but never too few.
static void hash_with_uses(const JavaSources *sources, const GPtrArray *scans)
{
	for (guint user = 0; user < scans->len; user++) {
		const Scan *scan = scans->pdata[user];
		for (guint used = 0; used < scans->len; used++)
			FOR_EACH_STRING(type, ((const JavaFile *)sources->files->pdata[used])->types)
				if (g_hash_table_contains(scan->words, type))
					g_array_append_val(scan->uses, used);
	}
	for (guint first = 0; first < scans->len; first++) {
		g_autofree bool *seen = g_new0(bool, scans->len);
		g_autoptr(GArray) queue = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(guint)), first);
		g_autoptr(GString) hashes = g_string_new(NULL);
		for (guint next = 0; next < queue->len; next++) {
			guint index = g_array_index(queue, guint, next);
			const Scan *scan = scans->pdata[index];
			if (!seen[index])
				g_array_append_vals(queue, scan->uses->data, scan->uses->len);
			g_string_append(hashes, seen[index] ? "" : scan->own_hash);
			seen[index] = true;
		}
		((JavaFile *)sources->files->pdata[first])->hash =
			g_compute_checksum_for_string(G_CHECKSUM_SHA1, hashes->str, -1);
	}
}

static bool add_generated(JavaSources *sources, GPtrArray *scans, const char *directory, const char *name,
			  const char *text, GError **error)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	return file_write_text(path, text, error) && add_file(sources, scans, path, false, error);
}

// art-testing's build script writes the list of its benchmarks into a class.
static bool add_list(JavaSources *sources, GPtrArray *scans, const char *template_path, const char *generated,
		     GError **error)
{
	g_autofree char *template = text_read(template_path, error);
	g_autoptr(GString) list = g_string_new(NULL);
	FOR_EACH(const JavaFile, file, sources->benchmarks)
		g_string_append_printf(list, "\"%s\",\n", file->id);
	g_autofree char *text = template ? text_replace(template, LIST_PLACE, list->str) : NULL;
	return text && add_generated(sources, scans, generated, "BenchmarkList.java", text, error);
}

static bool is_left_out(const char *name, const char *benchmarks)
{
	g_auto(GStrv) parts = g_strsplit(name, "/", -1);
	for (char **part = parts; *part; part++)
		if (workspace_ignores(*part))
			return true;
	return g_str_has_suffix(name, FRAMEWORK "BenchmarkList.java") ||
	       (*benchmarks && !g_str_has_prefix(name, benchmarks) && !g_str_has_prefix(name, "framework/"));
}

JavaSources *java_sources_load(const char *directory, const char *generated, GError **error)
{
	g_autoptr(JavaSources) sources = g_new(JavaSources, 1);
	*sources = (JavaSources){ .root = g_canonicalize_filename(directory, NULL),
				  .files = g_ptr_array_new_with_free_func(file_free),
				  .benchmarks = g_ptr_array_new(),
				  .jars = strings_new() };
	g_autofree char *inner = g_build_filename(sources->root, "benchmarks", NULL);
	const char *benchmarks = file_exists(inner) ? "benchmarks/" : "";
	g_autofree char *resources = g_strdup_printf("%s/%sresources", sources->root, benchmarks);
	sources->resources = file_exists(resources) ? g_strdup(resources) : NULL;
	g_autoptr(GPtrArray) scans = g_ptr_array_new_with_free_func(scan_free);
	g_autofree char *template_path = NULL;
	g_autoptr(Strings) names = tree_files(sources->root);
	FOR_EACH_STRING(name, names) {
		g_autofree char *path = g_build_filename(sources->root, name, NULL);
		if (is_left_out(name, benchmarks) || path_below(path, resources))
			continue;
		if (g_str_has_suffix(name, ".jar"))
			strings_add(sources->jars, path);
		else if (g_str_has_suffix(name, ".java") &&
			 !add_file(sources, scans, path, g_str_has_prefix(name, benchmarks), error))
			return NULL;
		else if (!template_path && g_str_has_suffix(name, FRAMEWORK "BenchmarkList.java.template"))
			template_path = g_steal_pointer(&path);
	}
	if (sources->benchmarks->len == 0) {
		fail(error, REHONE_ERROR_INPUT, "%s has no benchmark: no Java class with a timeX(int) or a main",
		     directory);
		return NULL;
	}
	if ((template_path && !add_list(sources, scans, template_path, generated, error)) ||
	    !add_generated(sources, scans, generated, "Runner.java", runner, error))
		return NULL;
	hash_with_uses(sources, scans);
	return g_steal_pointer(&sources);
}

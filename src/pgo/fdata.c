#include "pgo/fdata.h"

#include "base/files.h"
#include "base/text.h"
#include "base/tree.h"
#include "pgo/format.h"
#include "pgo/sources.h"

static GHashTable *counts_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

// Instrumentation sees no mispredictions, so that number is left in the key.
static guint64 add_files(GHashTable *counts, const char *directory, const char *pattern, guint64 weight)
{
	guint64 total = 0;
	g_autoptr(Strings) names = directory_names(directory);
	FOR_EACH_STRING(name, names) {
		g_autofree char *path = g_build_filename(directory, name, NULL);
		g_autofree char *text =
			g_regex_match_simple(pattern, name, G_REGEX_RAW, 0) ? text_read(path, NULL) : NULL;
		char *rest = text;
		for (char *line, *last; rest && (line = text_next_line(&rest)) && (last = strrchr(line, ' '));) {
			guint64 count = g_ascii_strtoull(last, NULL, 10);
			*last = '\0';
			if (!g_hash_table_contains(counts, line))
				g_hash_table_insert(counts, g_strdup(line), g_new0(guint64, 1));
			guint64 *sum = g_hash_table_lookup(counts, line);
			*sum = count_add(*sum, count, weight);
			total = count_add(total, count, 1);
		}
	}
	return total;
}

guint64 fdata_total(const char *directory)
{
	g_autoptr(GHashTable) counts = counts_new();
	return add_files(counts, directory, "", 1);
}

bool fdata_merge(const GArray *inputs, const char *name, const char *output, GError **error)
{
	g_autoptr(GHashTable) counts = counts_new();
	g_autofree char *escaped = g_regex_escape_string(name, -1);
	g_autofree char *pattern = g_strdup_printf("^%s\\.\\d+\\.fdata$", escaped);
	for (guint i = 0; i < inputs->len; i++)
		add_files(counts, g_array_index(inputs, Input, i).path, pattern,
			  g_array_index(inputs, Input, i).weight);
	g_autoptr(Strings) lines = strings_new();
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, counts);
	for (void *branch, *sum; g_hash_table_iter_next(&iterator, &branch, &sum);)
		strings_addf(lines, "%s %" G_GUINT64_FORMAT "\n", (const char *)branch, *(const guint64 *)sum);
	strings_sort(lines);
	g_autofree char *text = strings_join(lines, "");
	return lines->len > 0 && file_write_text(output, text, error);
}

#include "profile/source_listing.h"

#include "base/text.h"

enum {
	CONTEXT_LINES = 2,
	TAB_WIDTH = 4,
};

static int compare_lines(const void *a, const void *b)
{
	const SampledLine *x = a;
	const SampledLine *y = b;
	int files = g_strcmp0(y->file, x->file);
	return files ? files : (x->line > y->line) - (x->line < y->line);
}

// In a directory, the longest end of the path that is there wins.
static char *find_source(const char *file, char **directories)
{
	for (; directories && *directories; directories++) {
		for (const char *tail = file; tail; tail = strchr(tail + (*tail != '\0'), '/')) {
			g_autofree char *path = g_build_filename(*directories, tail, NULL);
			if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
				return g_steal_pointer(&path);
		}
	}
	return g_file_test(file, G_FILE_TEST_IS_REGULAR) ? g_strdup(file) : NULL;
}

// A file in the place where it was built, but newer than the binary, has other lines than those that were sampled.
static char *read_source(const char *file, char **directories, const char *binary, Strings *notes)
{
	g_autofree char *path = find_source(file, directories);
	struct stat source;
	struct stat built;
	if (path && !directories && stat(path, &source) == 0 && stat(binary, &built) == 0 &&
	    time_in_microseconds(source.st_mtim) > time_in_microseconds(built.st_mtim)) {
		strings_addf(
			notes,
			"%s has changed since the build. Name a directory that has it as it was with --source-dir.",
			path_for_user(file));
		return NULL;
	}
	char *text = path ? text_read(path, NULL) : NULL;
	if (!text)
		strings_addf(notes, "%s cannot be read. Name a directory that has it with --source-dir.",
			     path_for_user(file));
	return text;
}

static char *expand_tabs(const char *line)
{
	GString *expanded = g_string_new(NULL);
	for (; *line; line++)
		g_string_append_len(expanded, *line == '\t' ? "    " : line,
				    *line == '\t' ? (gssize)(TAB_WIDTH - expanded->len % TAB_WIDTH) : 1);
	return g_string_free(expanded, FALSE);
}

// The lines from @first to @end are of one file, whose @text may be NULL.
static void add_file(Listing *listing, const SampledLine *first, const SampledLine *end, char *text)
{
	g_autoptr(GPtrArray) texts = g_ptr_array_new();
	for (char *line; text && (line = text_next_line(&text));)
		g_ptr_array_add(texts, line);
	guint64 next = 0;
	for (const SampledLine *line = first; line < end; line++) {
		guint context = line->line && line->line <= texts->len ? CONTEXT_LINES : 0;
		guint64 from = MAX(next, line->line > context ? line->line - context : !!line->line);
		guint64 to = context ? MIN(line->line + context, texts->len) : line->line;
		for (guint64 number = from; number <= to; number++) {
			// Line 0 is code that the compiler has not put down to any.
			ListingRow row = { .place = g_strdup_printf("%" G_GUINT64_FORMAT, number),
					   .text = number - 1 < texts->len ? expand_tabs(texts->pdata[number - 1])
									   : NULL,
					   .origin = g_strdup(line->file),
					   .after_gap = number == from && next && from > next };
			g_array_append_val(listing->source, row);
		}
		next = MAX(next, to + 1);
		tally_add(&g_array_index(listing->source, ListingRow, listing->source->len - (next - line->line)).tally,
			  line->tally);
	}
}

void source_listing_add(Listing *listing, GArray *lines, char **directories, const char *binary)
{
	g_array_sort(lines, compare_lines);
	const SampledLine *all_end = &g_array_index(lines, SampledLine, lines->len);
	for (const SampledLine *first = &g_array_index(lines, SampledLine, 0), *end; first < all_end; first = end) {
		for (end = first; end < all_end && g_strcmp0(end->file, first->file) == 0;)
			end++;
		g_autofree char *text =
			first->file ? read_source(first->file, directories, binary, listing->notes) : NULL;
		if (first->file)
			add_file(listing, first, end, text);
		else
			strings_add(listing->notes,
				    "Some of its samples have no source line: that code was built without -g.");
	}
}

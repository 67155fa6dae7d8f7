#include "pgo/gcov.h"

#include "base/cursor.h"
#include "base/files.h"
#include "base/process.h"
#include "base/tree.h"
#include "pgo/format.h"
#include "pgo/sources.h"

enum {
	COUNTS_MAGIC = 0x67636461,
	TAG_FUNCTION = 0x01000000,
	TAG_BRANCH_COUNTERS = 0x01a10000,
	// It added a checksum to the header, and gives lengths in bytes, not words.
	FIRST_WITH_BYTE_LENGTHS = 12,
};

// Its first two characters count tens from 'A' and units from '0'.
static unsigned major_version(guint32 word)
{
	return ((word >> 24) - 'A') * 10 + ((word >> 16 & 0xff) - '0');
}

static void function_clear(void *function)
{
	g_array_unref(((GcovFunction *)function)->counters);
}

static GcovFunction read_function(guint64 identity, Cursor body)
{
	GcovFunction function = { identity, 0, g_array_new(FALSE, TRUE, sizeof(guint64)) };
	while (!body.broken && cursor_left(&body) > 0) {
		guint64 count = cursor_u32(&body);
		count += (guint64)cursor_u32(&body) << 32;
		function.total += count;
		g_array_append_val(function.counters, count);
	}
	return function;
}

GArray *gcov_read_functions(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	if (!bytes)
		return NULL;
	Cursor file = cursor_over(bytes);
	bool known = cursor_u32(&file) == COUNTS_MAGIC;
	bool byte_lengths = major_version(cursor_u32(&file)) >= FIRST_WITH_BYTE_LENGTHS;
	cursor_take(&file, byte_lengths ? 2 : 1, sizeof(guint32)); // The stamp and the checksum.

	g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(GcovFunction));
	g_array_set_clear_func(functions, function_clear);
	guint64 identity = 0;
	for (guint32 tag; known && cursor_left(&file) > 0 && (tag = cursor_u32(&file));) {
		// A negative length stands for that many zero counters.
		gint32 length = (gint32)cursor_u32(&file);
		Cursor body = cursor_take(&file, (guint64)MAX(length, 0), byte_lengths ? 1 : sizeof(guint32));
		if (tag == TAG_FUNCTION)
			identity = cursor_u64(&body);
		if (tag == TAG_BRANCH_COUNTERS)
			g_array_append_vals(functions, (GcovFunction[]){ read_function(identity, body) }, 1);
	}
	if (known && !file.broken)
		return g_steal_pointer(&functions);
	cursor_fail(&file, path, known ? "it is cut short" : "it does not start like a GCC profile", error);
	return NULL;
}

static guint count_profiles(const Strings *names)
{
	guint count = 0;
	FOR_EACH_STRING(name, names)
		count += g_str_has_suffix(name, ".gcda") ? 1 : 0;
	return count;
}

bool gcov_is_profile_directory(const char *path)
{
	g_autoptr(Strings) names = tree_files(path);
	return count_profiles(names) > 0;
}

bool gcov_total(const char *directory, guint64 *total, GError **error)
{
	*total = 0;
	g_autoptr(Strings) names = tree_files(directory);
	FOR_EACH_STRING(name, names) {
		g_autofree char *path = g_build_filename(directory, name, NULL);
		g_autoptr(GArray) functions = g_str_has_suffix(name, ".gcda") ? gcov_read_functions(path, error)
									      : g_array_new(FALSE, FALSE, 1);
		if (!functions)
			return false;
		for (guint i = 0; i < functions->len; i++)
			*total = count_add(*total, g_array_index(functions, GcovFunction, i).total, 1);
	}
	return true;
}

static bool copy_profiles(const char *from, const char *to, GError **error)
{
	g_autoptr(Strings) names = tree_files(from);
	FOR_EACH_STRING(name, names) {
		g_autofree char *source = g_build_filename(from, name, NULL);
		g_autofree char *copy = g_build_filename(to, name, NULL);
		if (g_str_has_suffix(name, ".gcda") && !file_copy(source, copy, error))
			return false;
	}
	return true;
}

typedef struct {
	const char *tool;
	const char *scratch;
	char *path; // NULL until something is added.
	guint steps;
	guint64 total;
} Sum;

// gcov-tool leaves out a file that it cannot read or match, and still succeeds. So the counts are checked.
static bool add_directory(Sum *sum, const char *directory, GError **error)
{
	g_autofree char *from = g_canonicalize_filename(directory, NULL);
	g_autofree char *before = g_steal_pointer(&sum->path);
	sum->path = g_strdup_printf("%s/%u", sum->scratch, sum->steps++);
	guint64 added;
	if (!gcov_total(from, &added, error))
		return false;
	guint64 expected = count_add(sum->total, added, 1);
	g_autofree char *said =
		before ? process_capture(STRV(sum->tool, "merge", before, from, "-o", sum->path), NULL, error) : NULL;
	if ((before ? !said || !tree_remove(before, error) : !copy_profiles(from, sum->path, error)) ||
	    !gcov_total(sum->path, &sum->total, error))
		return false;
	return sum->total == expected || fail(error, REHONE_ERROR_INPUT,
					      "%s does not merge whole: it is from another build, or from another GCC "
					      "than %s. Name that with --for",
					      path_for_user(from), path_name(sum->tool));
}

// gcov-tool's own weights crash it on a profile with indirect calls. So the weights are made by doubling the sum for
// each of their bits.
static char *merge_below(const char *tool, const GArray *inputs, const char *scratch, GError **error)
{
	Sum sum = { .tool = tool, .scratch = scratch };
	bool added = true;
	for (int bit = 63; added && bit >= 0; bit--) {
		added = !sum.path || add_directory(&sum, sum.path, error);
		for (guint i = 0; added && i < inputs->len; i++)
			if (g_array_index(inputs, Input, i).weight >> bit & 1)
				added = add_directory(&sum, g_array_index(inputs, Input, i).path, error);
	}
	if (!added)
		g_clear_pointer(&sum.path, g_free);
	return sum.path;
}

bool gcov_merge(const Compiler *compiler, const GArray *inputs, const char *output, GError **error)
{
	g_autoptr(Strings) present = tree_files(output);
	if (count_profiles(present) < present->len || g_file_test(output, G_FILE_TEST_IS_REGULAR))
		return fail(error, REHONE_ERROR_INPUT,
			    "%s holds other things than GCC's profiles, and would be replaced. Name a new directory",
			    output);
	g_autofree char *tool = compiler_gcov_tool(compiler, error);
	g_autofree char *absolute = g_canonicalize_filename(output, NULL);
	g_autofree char *scratch = g_strdup_printf("%s.rehone-%08x", absolute, g_random_int());
	g_autofree char *old = g_build_filename(scratch, "old", NULL);
	g_autofree char *sum =
		tool && directory_create(scratch, error) ? merge_below(tool, inputs, scratch, error) : NULL;
	bool merged =
		sum && (!file_exists(output) || file_move(absolute, old, error)) && file_move(sum, absolute, error);
	tree_remove(scratch, NULL);
	return merged;
}

#include "pgo/gcov.h"

#include "base/cursor.h"
#include "base/files.h"
#include "base/process.h"
#include "base/tree.h"
#include "pgo/format.h"
#include "pgo/sources.h"

#include <math.h>

enum {
	COUNTS_MAGIC = 0x67636461,
	TAG_BRANCH_COUNTERS = 0x01a10000,
	// It added a checksum to the header, and gives lengths in bytes, not words.
	FIRST_WITH_BYTE_LENGTHS = 12,
};

// Its first two characters count tens from 'A' and units from '0'.
static unsigned major_version(guint32 word)
{
	return ((word >> 24) - 'A') * 10 + ((word >> 16 & 0xff) - '0');
}

GArray *gcov_read_totals(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	if (!bytes)
		return NULL;
	Cursor file = cursor_over(bytes);
	bool known = cursor_u32(&file) == COUNTS_MAGIC;
	bool byte_lengths = major_version(cursor_u32(&file)) >= FIRST_WITH_BYTE_LENGTHS;
	cursor_take(&file, byte_lengths ? 2 : 1, sizeof(guint32)); // The stamp and the checksum.

	g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(guint64));
	for (guint32 tag; known && cursor_left(&file) > 0 && (tag = cursor_u32(&file));) {
		// A negative length stands for that many zero counters.
		gint32 length = (gint32)cursor_u32(&file);
		Cursor body = cursor_take(&file, (guint64)MAX(length, 0), byte_lengths ? 1 : sizeof(guint32));
		if (tag != TAG_BRANCH_COUNTERS)
			continue;
		guint64 total = 0;
		while (!body.broken && cursor_left(&body) > 0) {
			total += cursor_u32(&body);
			total += (guint64)cursor_u32(&body) << 32;
		}
		g_array_append_val(totals, total);
	}
	if (known && !file.broken)
		return g_steal_pointer(&totals);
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
		g_autoptr(GArray) totals =
			g_str_has_suffix(name, ".gcda") ? gcov_read_totals(path, error) : g_array_new(FALSE, FALSE, 1);
		if (!totals)
			return false;
		for (guint i = 0; i < totals->len; i++)
			*total = count_add(*total, g_array_index(totals, guint64, i), 1);
	}
	return true;
}

// With no @sum, the input alone is scaled.
static bool add_directory(const char *tool, const char *sum, const Input *input, const char *result, GError **error)
{
	g_autofree char *factor = g_strdup_printf("%" G_GUINT64_FORMAT, input->weight);
	g_autofree char *weights = g_strconcat("1,", factor, NULL);
	g_autofree char *from = g_canonicalize_filename(input->path, NULL);
	g_autofree char *said = process_capture(sum ? STRV(tool, "merge", "-w", weights, sum, from, "-o", result)
						    : STRV(tool, "rewrite", "-s", factor, from, "-o", result),
						NULL, error);
	return said != NULL;
}

// gcov-tool leaves out a file that it cannot read or match, and still succeeds. So the counts are checked.
static char *merge_below(const char *tool, const GArray *inputs, const char *scratch, GError **error)
{
	g_autofree char *sum = NULL;
	guint64 expected = 0;
	for (guint i = 0; i < inputs->len; i++) {
		const Input *input = &g_array_index(inputs, Input, i);
		g_autofree char *result = g_strdup_printf("%s/%u", scratch, i);
		guint64 added;
		guint64 found;
		if (!gcov_total(input->path, &added, error) || !add_directory(tool, sum, input, result, error) ||
		    !gcov_total(result, &found, error) || (sum && !tree_remove(sum, error)))
			return NULL;
		expected = count_add(expected, added, input->weight);
		// It scales in single precision.
		if (fabs((double)found - (double)expected) > 1e-6 * (double)expected) {
			fail(error, REHONE_ERROR_INPUT,
			     "%s does not merge whole: it is from another build, or from another GCC than %s. Name "
			     "that with --for",
			     input->path, path_name(tool));
			return NULL;
		}
		g_free(sum);
		sum = g_steal_pointer(&result);
	}
	return g_steal_pointer(&sum);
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

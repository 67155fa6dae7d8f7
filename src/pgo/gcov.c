#include "pgo/gcov.h"

#include "base/cursor.h"
#include "base/files.h"
#include "base/process.h"
#include "base/tree.h"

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

static bool run_gcov_tool(const Compiler *compiler, const char *const *arguments, GError **error)
{
	g_autofree char *tool = compiler_gcov_tool(compiler, error);
	if (!tool)
		return false;
	g_autoptr(Strings) argv = strings_from(STRV(tool));
	strings_add_all(argv, arguments);
	g_autofree char *said = process_capture(strings_strv(argv), NULL, error);
	return said != NULL;
}

bool gcov_add(const Compiler *compiler, const char *sum, const char *addend, guint64 weight, GError **error)
{
	g_autofree char *factor = g_strdup_printf("%" G_GUINT64_FORMAT, weight);
	g_autofree char *weights = g_strconcat("1,", factor, NULL);
	g_autofree char *result = g_strconcat(sum, ".next", NULL);
	if (!file_exists(sum))
		return weight == 1 ? file_move(addend, sum, error)
				   : run_gcov_tool(compiler, STRV("rewrite", "-s", factor, addend, "-o", sum), error);
	return run_gcov_tool(compiler, STRV("merge", "-w", weights, sum, addend, "-o", result), error) &&
	       tree_remove(sum, error) && file_move(result, sum, error);
}

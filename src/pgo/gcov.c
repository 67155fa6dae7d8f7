#include "pgo/gcov.h"

#include "base/files.h"
#include "base/process.h"
#include "base/tree.h"

enum {
	COUNTS_MAGIC = 0x67636461,
	NOTES_MAGIC = 0x67636e6f,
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

// Returns the size of the unit in which lengths are given, or 0 if this is not such a file.
static unsigned read_header(Cursor *file)
{
	guint32 magic = cursor_u32(file);
	bool byte_lengths = major_version(cursor_u32(file)) >= FIRST_WITH_BYTE_LENGTHS;
	unsigned unit = byte_lengths ? 1 : 4;
	cursor_take(file, byte_lengths ? 2 : 1, sizeof(guint32)); // The stamp and the checksum.
	if (magic == NOTES_MAGIC) {
		cursor_take(file, cursor_u32(file), unit); // The working directory.
		cursor_u32(file);
	}
	return magic == COUNTS_MAGIC || magic == NOTES_MAGIC ? unit : 0;
}

GArray *gcov_read(Cursor file, const char *path, GError **error)
{
	g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(GcovFunction));
	unsigned unit = read_header(&file);
	for (guint32 tag; unit && cursor_left(&file) > 0 && (tag = cursor_u32(&file));) {
		// A negative length stands for that many zero counters.
		gint32 length = (gint32)cursor_u32(&file);
		Cursor body = cursor_take(&file, (guint64)MAX(length, 0), unit);
		if (tag == TAG_FUNCTION && length > 0) {
			GcovFunction function = { .id = cursor_u32(&body) };
			cursor_u32(&body); // A hash of its place in the source, which may change.
			function.structure_hash = cursor_u32(&body);
			g_array_append_val(functions, function);
		} else if (tag == TAG_BRANCH_COUNTERS && functions->len > 0) {
			GcovFunction *function = &g_array_index(functions, GcovFunction, functions->len - 1);
			while (cursor_left(&body) >= sizeof(guint64)) {
				function->total += cursor_u32(&body);
				function->total += (guint64)cursor_u32(&body) << 32;
			}
		}
	}
	if (unit && !file.broken)
		return g_steal_pointer(&functions);
	cursor_fail(&file, path, unit ? "it is cut short" : "it does not start like a GCC profile", error);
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

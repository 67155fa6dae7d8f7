#include "pgo/input.h"

#include "base/files.h"
#include "base/text.h"
#include "pgo/indexed.h"
#include "pgo/raw.h"
#include "pgo/text.h"

enum {
	// Enough to get past the comments at the start of a text.
	HEAD_SIZE = 4096,
};

static guint64 first_word(GBytes *bytes)
{
	Cursor cursor = cursor_over(bytes);
	return cursor_u64(&cursor);
}

static bool is_indexed(GBytes *bytes)
{
	return GUINT64_FROM_LE(first_word(bytes)) == INDEXED_MAGIC;
}

static bool head_matches(GBytes *bytes, const char *pattern)
{
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	return size > 0 && g_regex_match_full(regex, data, (gssize)MIN(size, HEAD_SIZE), 0, 0, NULL, NULL);
}

#define TEXT_START "^(\\xef\\xbb\\xbf)?(\\s*#.*\\n)*\\s*"

// The kind of a profile that is not an instrumentation profile of LLVM's, or NULL.
static const char *other_kind(GBytes *bytes)
{
	static const struct {
		const char *pattern;
		const char *kind;
	} kinds[] = {
		{ "^\\x81rforpm\\xff", "a raw memprof profile" },
		{ "^[\\x80-\\xff]\\xe4\\xd0\\xb1\\xf4\\xc9\\x94\\xa8\\x53", "a sample profile" },
		{ "^adcg\\*704", "a sample profile from AutoFDO" },
		{ "^(adcg|gcda)", "one of GCC's profiles, which are merged by their directory" },
		{ "^CTXP", "a contextual profile" },
		{ "^PERFILE2", "a recording from perf" },
		{ TEXT_START "[^\\s:][^\\n]*:[0-9]+:[0-9]+\\r?\\n", "a sample profile" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (head_matches(bytes, kinds[i].pattern))
			return kinds[i].kind;
	return NULL;
}

bool input_is_marked_profile(GBytes *bytes)
{
	return raw_is_magic(first_word(bytes)) || is_indexed(bytes) || other_kind(bytes) ||
	       head_matches(bytes, TEXT_START ":[a-zA-Z]");
}

bool input_read(Batch *batch, GBytes *bytes, GError **error)
{
	if (raw_is_magic(first_word(bytes)))
		return raw_read(batch, cursor_over(bytes), error);
	if (is_indexed(bytes))
		return indexed_read(batch, cursor_over(bytes), error);
	const char *kind = other_kind(bytes);
	if (kind)
		return fail(error, REHONE_ERROR_INPUT, "%s is %s, not an instrumentation profile of LLVM's",
			    batch->path, kind);
	bool utf16 = head_matches(bytes, "^(\\xff\\xfe|\\xfe\\xff)");
	g_autofree char *text = text_from_bytes(bytes, batch->path, utf16 ? error : NULL);
	if (!text)
		return !utf16 && fail(error, REHONE_ERROR_INPUT, "%s is not an LLVM profile, or its start is damaged",
				      batch->path);
	return profile_text_read(batch, arena_copy(&batch->arena, text, strlen(text)), error);
}

Profile *input_read_profile(GBytes *bytes, const char *path, GError **error)
{
	g_autoptr(Batch) batch = batch_new();
	batch_reset(batch, path_for_user(path));
	g_autoptr(Profile) profile = profile_new();
	return input_read(batch, bytes, error) && profile_add(profile, batch, 1, 0, NULL, error)
		       ? g_steal_pointer(&profile)
		       : NULL;
}

Profile *input_load_profile(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	return bytes ? input_read_profile(bytes, path, error) : NULL;
}

#include "store/bundle.h"

#include "base/archive.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/tree.h"

#include <fnmatch.h>

// Raw profiles shrink by less than a hundred times, and zeros by a thousand.
#define GREATEST_EXPANSION 250
#define ALWAYS_ALLOWED_BYTES (64 << 20)

static bool check_member(const char *path, const ArchiveMember *member, GError **error)
{
	const char *problem =
		!member->is_file && !member->is_directory				     ? "is a link or a device"
		: g_regex_match_simple("^([/\\\\]|[A-Za-z]:)", member->name, G_REGEX_RAW, 0) ? "has an absolute path"
		: g_regex_match_simple("(^|[/\\\\])\\.\\.($|[/\\\\])", member->name, G_REGEX_RAW, 0) ? "leads out of it"
												     : NULL;
	return !problem ||
	       fail(error, REHONE_ERROR_INPUT, "%s is refused: its member %s %s. Pack one folder of plain files", path,
		    member->name, problem);
}

static bool check_top_folder(const char *path, const Strings *names, GError **error)
{
	g_autoptr(Strings) tops = strings_new();
	FOR_EACH_STRING(name, names) {
		const char *plain = name + (g_str_has_prefix(name, "./") ? strlen("./") : 0);
		g_autofree char *top = g_strndup(plain, strcspn(plain, "/\\"));
		if (g_str_equal(top, plain))
			return fail(
				error, REHONE_ERROR_INPUT,
				"%s has no top folder: %s lies at its root. Pack the folder that holds the profiles",
				path, plain);
		if (tops->len < 10)
			strings_add_once(tops, top);
	}
	g_autofree char *summary = strings_summary(tops);
	return tops->len == 1 ||
	       (tops->len ? fail(error, REHONE_ERROR_INPUT,
				 "%s has several top folders: %s. Pack only the one that holds the profiles", path,
				 summary)
			  : fail(error, REHONE_ERROR_INPUT, "%s is empty: it has no top folder with profiles", path));
}

// Nothing is unpacked, but an archive that could do harm if it were is not one that a build made.
static Strings *list_archive(const char *path, GError **error)
{
	struct stat status;
	g_autoptr(Archive) archive = archive_open(path, error);
	if (!archive)
		return NULL;
	guint64 room =
		MAX(stat(path, &status) == 0 ? (guint64)status.st_size * GREATEST_EXPANSION : 0, ALWAYS_ALLOWED_BYTES);
	g_autoptr(Strings) names = strings_new();
	g_autoptr(GError) cause = NULL;
	for (ArchiveMember member;
	     archive_next_member(archive, &member, &cause) && check_member(path, &member, &cause);) {
		if (member.size > room) {
			fail(error, REHONE_ERROR_INPUT,
			     "%s is refused: it would expand to over %d times its size, which profiles do not", path,
			     GREATEST_EXPANSION);
			return NULL;
		}
		room -= member.size;
		if (member.is_file && !g_str_has_prefix(member.name, "__MACOSX/") &&
		    !g_str_equal(path_name(member.name), ".DS_Store"))
			strings_add(names, member.name);
	}
	if (cause)
		fail_with(error, g_steal_pointer(&cause));
	else if (check_top_folder(path, names, error))
		return g_steal_pointer(&names);
	return NULL;
}

static GHashTable *choose(const char *path, const Strings *names, const Benchmark *benchmark, bool force,
			  GError **error)
{
	g_autoptr(GHashTable) chosen = string_set_new();
	g_autoptr(Strings) missing = strings_new();
	FOR_EACH_STRING(name, names)
		if (benchmark->files->len == 0)
			g_hash_table_add(chosen, g_strdup(name));
	FOR_EACH_STRING(glob, benchmark->files) {
		g_autofree char *anywhere = g_strconcat("*[/\\\\]", glob, NULL);
		bool found = false;
		FOR_EACH_STRING(name, names) {
			if (fnmatch(glob, name, 0) == 0 || fnmatch(anywhere, name, 0) == 0) {
				g_hash_table_add(chosen, g_strdup(name));
				found = true;
			}
		}
		if (!found)
			strings_add(missing, glob);
	}
	g_autofree char *summary = strings_summary(missing);
	if (missing->len == 0 || force) {
		if (missing->len > 0)
			progress_warn("%s lacks %s", path, summary);
		return g_steal_pointer(&chosen);
	}
	fail(error, REHONE_ERROR_INPUT, "%s lacks %s, which %s needs. Give --force to do without", path, summary,
	     benchmark->name);
	return NULL;
}

static void warn_of(const Strings *names, const char *what)
{
	g_autofree char *summary = strings_summary(names);
	if (names->len > 0)
		progress_warn("left out %u %s%s: %s", names->len, what, text_plural(names->len), summary);
}

static bool check_whole(const Merge *merge, const Benchmark *benchmark, bool force, GError **error)
{
	// Among "every file", an empty one is from a process that was killed, which is common.
	const Strings *empty = benchmark->files->len > 0 ? merge->empty_files : NULL;
	if (!force && merge->bad_files->len > 0)
		return fail(error, REHONE_ERROR_INPUT, "%s\n  Give --force to do without the %u bad file%s",
			    (const char *)merge->bad_files->pdata[0], merge->bad_files->len,
			    text_plural(merge->bad_files->len));
	if (!force && empty && empty->len > 0)
		return fail(error, REHONE_ERROR_INPUT, "%s is empty. Give --force to do without it",
			    (const char *)empty->pdata[0]);
	warn_of(merge->bad_files, "bad file");
	warn_of(merge->empty_files, "empty file");
	warn_of(merge->other_files, "unrelated file");
	return profile_total(merge->profile) > 0 ||
	       fail(error, REHONE_ERROR_INPUT, "every count in the profiles of %s is zero", benchmark->name);
}

Merge *bundle_merge(const char *path, const Benchmark *benchmark, bool force, GError **error)
{
	bool is_directory = g_file_test(path, G_FILE_TEST_IS_DIR);
	g_autoptr(Strings) names = is_directory ? tree_files(path) : list_archive(path, error);
	g_autoptr(GHashTable) chosen = names ? choose(path, names, benchmark, force, error) : NULL;
	if (!chosen)
		return NULL;
	g_autoptr(GArray) inputs = inputs_new();
	inputs_add(inputs, path, 1);
	g_autoptr(Merge) merge = merge_inputs(
		inputs,
		&(MergeOptions){ .failure_mode = FAIL_IF_ALL, .trace_limit = DEFAULT_TRACE_LIMIT, .only = chosen },
		error);
	return merge && check_whole(merge, benchmark, force, error) ? g_steal_pointer(&merge) : NULL;
}

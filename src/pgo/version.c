#include "pgo/version.h"

#include "base/files.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/tree.h"
#include "pgo/indexed.h"

enum {
	// The first of the versions that clang 13 to 21 hash alike, and the oldest that is still in use.
	PORTABLE_VERSION = 7,
	// A front-end hash packs up to ten statements into six bits each. With more it is an MD5.
	STATEMENT_BITS = 6,
	STATEMENT_TYPES = 32,
};

typedef struct {
	unsigned oldest;
	unsigned newest;
} Range;

static char *clang_in_ndk(const char *ndk, GError **error)
{
	g_autofree char *prebuilt = g_build_filename(ndk, "toolchains/llvm/prebuilt", NULL);
	g_autoptr(Strings) hosts = directory_names(prebuilt);
	if (hosts->len > 0)
		return g_build_filename(prebuilt, hosts->pdata[0], "bin/clang", NULL);
	fail(error, REHONE_ERROR_INPUT,
	     "--for %s: this is a directory, but not an NDK: it has no toolchains/llvm/prebuilt", ndk);
	return NULL;
}

// rustc only warns of a profile that it cannot read.
static bool accepts(const Strings *command, bool rustc, const char *directory, const char *profile, GError **error)
{
	g_autoptr(Strings) argv = strings_copy(command);
	strings_addf(argv, rustc ? "-Cprofile-use=%s" : "-fprofile-use=%s", profile);
	strings_add_all(argv, rustc ? STRV("-O", "--crate-type=lib", "--crate-name=probe", "--emit=obj", "/dev/null",
					   "--out-dir", directory)
				    : STRV("-x", "c", "/dev/null", "-S", "-o", "-"));
	g_autofree char *said = NULL;
	g_autofree char *output = process_capture_both(strings_strv(argv), &said, error);
	return output && (!strstr(said, path_name(profile)) || fail(error, REHONE_ERROR_FAILED, "%s", said));
}

static bool probe(const Strings *command, const char *directory, unsigned *version, GError **error)
{
	g_autoptr(Strings) asking = strings_copy(command);
	strings_add(asking, "--version");
	g_autofree char *identity = process_capture(strings_strv(asking), NULL, NULL);
	bool rustc = identity && g_str_has_prefix(identity, "rustc");
	if (!rustc && !(identity && strstr(identity, "clang")))
		return fail(error, REHONE_ERROR_INPUT, "--for %s: this is %s", (const char *)command->pdata[0],
			    identity ? "neither clang nor rustc, so it reads no LLVM profile"
				     : "not a compiler that can be run");

	g_autoptr(Profile) empty = profile_new();
	empty->flags = FLAG_IR;
	g_autofree char *path = g_build_filename(directory, "probe.profdata", NULL);
	for (*version = INDEXED_NEWEST; indexed_save(empty, *version, path, error); --*version) {
		bool last = *version == INDEXED_OLDEST_WRITTEN;
		bool accepted = accepts(command, rustc, directory, path, last ? error : NULL);
		if (accepted || last)
			return accepted;
	}
	return false;
}

bool version_for_compiler(const char *const *command, unsigned *version, GError **error)
{
	bool is_ndk = g_file_test(command[0], G_FILE_TEST_IS_DIR);
	g_autofree char *clang = is_ndk ? clang_in_ndk(command[0], error) : NULL;
	g_autofree char *directory = !is_ndk || clang ? g_dir_make_tmp("rehone-XXXXXX", error) : NULL;
	if (!directory)
		return false;
	g_autoptr(Strings) words = strings_from(is_ndk ? STRV(clang) : command);
	bool found = probe(words, directory, version, error);
	tree_remove(directory, NULL);
	return found;
}

// The indexed versions that the compilers of a file write.
static Range range_of(const Identity *identity)
{
	static const Range by_raw_version[] = {
		[4] = { 4, 5 },	 [5] = { 5, 7 },   [6] = { 7, 7 },    [7] = { 7, 7 },
		[8] = { 7, 10 }, [9] = { 11, 11 }, [10] = { 12, 13 }, [11] = { 13, 13 }
	};
	if (identity->form == FORM_TEXT)
		return (Range){ PORTABLE_VERSION, INDEXED_NEWEST };
	unsigned own = MAX(identity->version, INDEXED_OLDEST_WRITTEN);
	return identity->form == FORM_RAW ? by_raw_version[identity->version] : (Range){ own, own };
}

// Versions of one generation hash and count alike.
static unsigned generation_of(unsigned version)
{
	return version < PORTABLE_VERSION ? version : version < INDEXED_NEWEST ? PORTABLE_VERSION : INDEXED_NEWEST;
}

static bool is_md5(guint64 hash)
{
	// Tests and tools make up small hashes.
	for (guint64 rest = hash >> 40 ? hash : 0; rest; rest >>= STATEMENT_BITS)
		if (rest % (1 << STATEMENT_BITS) == 0 || rest % (1 << STATEMENT_BITS) >= STATEMENT_TYPES)
			return true;
	return false;
}

// Version 13 differs from 12 only in clearing the top four bits of an MD5. Returns 12 if some hash has one of them
// or none is an MD5; 13 if several MD5s all lack them; or 0.
static unsigned twelve_or_thirteen(const Profile *profile)
{
	guint md5s = 0;
	FOR_EACH(const Record, record, profile->records) {
		if (record->structure_hash >> 60)
			return INDEXED_NEWEST - 1;
		md5s += is_md5(record->structure_hash);
	}
	return md5s == 0 ? INDEXED_NEWEST - 1 : md5s >= 5 ? INDEXED_NEWEST : 0;
}

static bool has_any_hash(const Profile *profile)
{
	FOR_EACH(const Record, record, profile->records)
		if (record->structure_hash != 0)
			return true;
	return false;
}

static bool settle_front_end(const Profile *profile, Range shared, unsigned *version, GError **error)
{
	bool settled = shared.oldest == shared.newest;
	if (shared.oldest == PORTABLE_VERSION && shared.newest == INDEXED_NEWEST) {
		unsigned guess = twelve_or_thirteen(profile);
		settled = guess != 0;
		shared.oldest = generation_of(guess);
	}
	if (settled)
		*version = MAX(*version, shared.oldest);
	return settled || !has_any_hash(profile) ||
	       fail(error, REHONE_ERROR_INPUT,
		    "the inputs do not say which way of hashing functions their compiler has, and a wrong indexed "
		    "version would "
		    "lose functions in silence. Name the compiler that will read the profile with --for, or give "
		    "--indexed-version");
}

bool version_for_inputs(const Merge *merge, unsigned *version, GError **error)
{
	Range generations = { 0, G_MAXUINT };
	unsigned oldest = G_MAXUINT;
	for (guint i = 0; i < merge->files->len; i++) {
		const Merged *file = &g_array_index(merge->files, Merged, i);
		if (!file->name)
			continue;
		Range range = range_of(&file->identity);
		generations = (Range){ MAX(generations.oldest, generation_of(range.oldest)),
				       MIN(generations.newest, generation_of(range.newest)) };
		oldest = file->identity.form == FORM_TEXT ? oldest : MIN(oldest, range.oldest);
	}
	*version = oldest == G_MAXUINT ? PORTABLE_VERSION : oldest;
	if (!(merge->profile->flags & FLAG_IR) && !settle_front_end(merge->profile, generations, version, error))
		return false;
	for (;; ++*version) {
		g_autoptr(Strings) losses = version_losses(merge->profile, *version);
		if (losses->len == 0)
			return true;
	}
}

Strings *version_losses(const Profile *profile, unsigned version)
{
	bool bitmaps = false;
	bool vtables = false;
	for (guint i = 0; version < INDEXED_VTABLES && i < profile->records->len; i++) {
		const Record *record = profile->records->pdata[i];
		bitmaps |= record->bitmap_size > 0;
		vtables |= record->site_counts[VALUE_VTABLE] > 0;
	}
	Strings *losses = strings_new();
	if (version < INDEXED_TRACES && profile->traces->len > 0)
		strings_add(losses, "temporal traces");
	if (version < INDEXED_BITMAPS && bitmaps)
		strings_add(losses, "MC/DC bitmaps");
	if (vtables)
		strings_add(losses, "vtable profiles");
	return losses;
}

bool version_for_command(const char *command, unsigned *version, GError **error)
{
	g_autoptr(Strings) argv = shell_program_argv(command);
	return version_for_compiler(strings_strv(argv), version, error);
}

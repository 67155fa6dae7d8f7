#include "builder/effect.h"

#include "base/text.h"
#include "builder/link.h"
#include "order/order.h"
#include "pgo/gcov.h"
#include "pgo/indexed.h"

#include <math.h>

// The functions that the compilers reported, each as a name and a structure hash.
typedef struct {
	GHashTable *applied;
	double counts;
	double used_counts;
	ProfileUse *use;
} Tally;

static char *function_key(const char *name, guint64 structure_hash)
{
	return g_strdup_printf("%s Hash: %" G_GUINT64_FORMAT, name, structure_hash);
}

static char *gcc_function_key(const char *profile_name, const GcovFunction *function)
{
	g_autofree char *name = g_strdup_printf("%s:%u", profile_name, function->id);
	return function_key(name, function->structure_hash);
}

static void tally_function(Tally *tally, const char *key, guint64 counts)
{
	bool used = g_hash_table_contains(tally->applied, key);
	tally->counts += (double)counts;
	tally->used_counts += used ? (double)counts : 0;
	tally->use->functions += counts > 0;
	tally->use->lost_functions += counts > 0 && !used;
}

static bool read_clang_evidence(Tally *tally, const char *path, GError **error)
{
	g_autofree char *text = text_read(path, error);
	char *rest = text;
	for (char *line; rest && (line = text_next_line(&rest));)
		g_hash_table_add(tally->applied, g_strdup(g_strchomp(line)));
	return text != NULL;
}

static bool read_gcc_evidence(Tally *tally, const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	if (!bytes)
		return false;
	for (Cursor cursor = cursor_over(bytes); cursor_left(&cursor) > 0;) {
		g_autofree char *field = g_strndup((const char *)cursor.at, strnlen((const char *)cursor.at, cursor_left(&cursor)));
		char *size = strrchr(field, '=');
		if (!size || !cursor_bytes(&cursor, strlen(field) + 1))
			return cursor_fail(&cursor, path, "it is cut short", error);
		*size++ = '\0';
		g_autoptr(GArray) functions = gcov_read(cursor_take(&cursor, g_ascii_strtoull(size, NULL, 10), 1), path, error);
		if (!functions)
			return false;
		for (guint i = 0; i < functions->len; i++)
			g_hash_table_add(tally->applied, gcc_function_key(field, &g_array_index(functions, GcovFunction, i)));
	}
	return true;
}

static bool tally_clang_profile(Tally *tally, const char *path, GError **error)
{
	g_autoptr(Profile) profile = profile_new();
	if (!indexed_add_file(profile, path, error))
		return false;
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, profile->records);
	for (Record *record; g_hash_table_iter_next(&iterator, (void **)&record, NULL);) {
		g_autofree char *key = function_key(record->shape.name, record->shape.structure_hash);
		tally_function(tally, key, record_total(record));
	}
	return true;
}

static bool tally_gcc_profile(Tally *tally, const char *path, const char *name, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	g_autoptr(GArray) functions = bytes ? gcov_read(cursor_over(bytes), path, error) : NULL;
	for (guint i = 0; functions && i < functions->len; i++) {
		const GcovFunction *function = &g_array_index(functions, GcovFunction, i);
		g_autofree char *key = gcc_function_key(name, function);
		tally_function(tally, key, function->total);
	}
	return functions != NULL;
}

bool effect_profile_use(const Build *build, const Step *step, ProfileUse *use, GError **error)
{
	g_autoptr(GHashTable) applied = string_set_new();
	*use = (ProfileUse){ 0 };
	Tally tally = { .applied = applied, .use = use };
	bool clang = strings_contain(step->files, LLVM_PROFILE_NAME);
	// The sources of one command share their evidence.
	g_autoptr(GHashTable) read = g_hash_table_new(g_str_hash, g_str_equal);
	FOR_EACH(const Strings, compile, build->journal->compiles) {
		const char *path = fields_get(compile, RECORD_EVIDENCE);
		if (path && g_str_equal(fields_get(compile, RECORD_TOOLCHAIN), build->toolchain) &&
		    g_hash_table_add(read, (char *)path) && !(clang ? read_clang_evidence : read_gcc_evidence)(&tally, path, error))
			return false;
	}
	FOR_EACH_STRING(file, step->files) {
		g_autofree char *path = g_build_filename(step->folder, file, NULL);
		const char *gcc_name = path_below(file, GCC_PROFILE_FOLDER);
		if (gcc_name ? !tally_gcc_profile(&tally, path, gcc_name, error) : !tally_clang_profile(&tally, path, error))
			return false;
	}
	use->share = tally.counts > 0 ? tally.used_counts / tally.counts : 0;
	return true;
}

bool effect_placement(const Build *build, const Manifest *recipe, Placement *placement, GError **error)
{
	*placement = (Placement){ 0 };
	for (guint i = 0; i < build->binary_count; i++) {
		const Artifact *artifact = build_binary(build, i);
		g_autofree char *path = link_order_path(recipe, artifact->name);
		if (!path)
			continue;
		g_autoptr(Strings) names = order_load(path, error);
		g_autoptr(Binary) binary = names ? binary_open(artifact->symbols ? artifact->symbols : artifact->path, error) : NULL;
		if (!binary)
			return false;
		Placement own = order_verify(names, binary);
		placement->names += own.names;
		placement->missing += own.missing;
		placement->found_bytes += own.found_bytes;
		placement->placed_bytes += own.placed_bytes;
	}
	return true;
}

bool effect_has_lto(const Build *build)
{
	FOR_EACH(const Artifact, artifact, build->artifacts)
		if (fields_get(artifact->link, RECORD_LTO_INPUT))
			return true;
	return false;
}

bool effect_is_instrumented(const Build *build)
{
	FOR_EACH(const Artifact, artifact, build->artifacts) {
		g_autoptr(Binary) binary = binary_open(artifact->path, NULL);
		if (binary && (binary_has_section_prefix(binary, "__llvm_prf_") || binary_holds_text(binary, "GCOV_ERROR_FILE")))
			return true;
	}
	return false;
}

// Rounded down, so that 100% means all.
static char *percent(double share)
{
	return g_strdup_printf("%.*f%%", share == 1 || share == 0 ? 0 : 1, floor(share * 1000) / 10);
}

static char *judge(double share, char *line, GError **error)
{
	if (share >= EFFECT_FLOOR)
		return line;
	fail(error, REHONE_ERROR_CHECK, "only %s", line);
	g_free(line);
	return NULL;
}

char *effect_judge_profile_use(const ProfileUse *use, GError **error)
{
	g_autofree char *share = percent(use->share);
	g_autofree char *lost = g_strdup_printf(" (lost: %u of %u functions)", use->lost_functions, use->functions);
	return judge(use->share, g_strdup_printf("%s of the profile's counts used%s", share, use->lost_functions ? lost : ""), error);
}

char *effect_judge_placement(const Placement *placement, GError **error)
{
	g_autofree char *share = percent(placement_share(placement));
	g_autofree char *gone = g_strdup_printf(" (gone: %u of %u functions)", placement->missing, placement->names);
	return judge(placement_share(placement),
		     g_strdup_printf("%s of the ordered code in place%s", share, placement->missing ? gone : ""), error);
}

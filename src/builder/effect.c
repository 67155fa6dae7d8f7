#include "builder/effect.h"

#include "base/text.h"
#include "builder/link.h"
#include "order/order_file.h"
#include "pgo/gcov.h"
#include "pgo/input.h"

#include <math.h>

typedef struct {
	double counts;
	guint functions;
} Tally;

static void loss_clear(void *loss)
{
	g_free(((Loss *)loss)->name);
}

static int greater_loss_first(const void *a, const void *b)
{
	double difference = ((const Loss *)b)->share - ((const Loss *)a)->share;
	return difference != 0 ? (difference > 0) - (difference < 0)
			       : strcmp(((const Loss *)a)->name, ((const Loss *)b)->name);
}

// Its share is a count until the sum is known.
static void add_loss(GArray *losses, const char *name, guint64 counts)
{
	if (counts > 0)
		g_array_append_val(losses, ((Loss){ g_strdup(name), (double)counts }));
}

void profile_use_clear(ProfileUse *use)
{
	g_clear_pointer(&use->losses, g_array_unref);
}

static void tally_function(Tally *tally, guint64 counts)
{
	tally->counts += (double)counts;
	tally->functions += counts > 0;
}

// The set of all lines of evidence. GCC's lines get their file's name, since two objects may well have equal ones.
static GHashTable *read_evidence(const Build *build, bool gcc, GError **error)
{
	g_autoptr(GHashTable) lines = string_set_new();
	// The sources of one command share a file.
	g_autoptr(GHashTable) read = g_hash_table_new(g_str_hash, g_str_equal);
	FOR_EACH(const Strings, compile, build->journal->compiles) {
		const char *path = fields_get(compile, RECORD_EVIDENCE);
		if (!path || !g_str_equal(fields_get(compile, RECORD_TOOLCHAIN), build->toolchain) ||
		    !g_hash_table_add(read, (char *)path))
			continue;
		g_autofree char *text = text_read(path, error);
		if (!text)
			return NULL;
		char *rest = text;
		for (char *line; (line = text_next_line(&rest));)
			g_hash_table_add(lines, g_strconcat(g_strchomp(line), gcc ? path_name(path) : NULL, NULL));
	}
	return g_steal_pointer(&lines);
}

static bool tally_clang(const Step *step, GHashTable *evidence, Tally *stored, Tally *used, GArray *losses,
			GError **error)
{
	g_autofree char *path = g_build_filename(step->folder, LLVM_PROFILE_NAME, NULL);
	g_autoptr(Profile) profile = input_load_profile(path, error);
	if (!profile)
		return false;
	FOR_EACH(const Record, record, profile->records) {
		g_autofree char *line =
			g_strdup_printf("%s Hash: %" G_GUINT64_FORMAT, record->name, record->structure_hash);
		tally_function(stored, record_total(record));
		tally_function(used, g_hash_table_contains(evidence, line) ? record_total(record) : 0);
		add_loss(losses, record->name, g_hash_table_contains(evidence, line) ? 0 : record_total(record));
	}
	return true;
}

// The counts of each name, as a guint64 that is allocated. A line of evidence is "SUM (NAME, ...".
static GHashTable *counts_by_name(GHashTable *evidence)
{
	GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, evidence);
	for (void *line; g_hash_table_iter_next(&iterator, &line, NULL);) {
		const char *start = strchr(line, '(') ? strchr(line, '(') + 1 : "";
		char *name = g_strndup(start, strcspn(start, ",)"));
		const guint64 *before = g_hash_table_lookup(counts, name);
		guint64 sum = (before ? *before : 0) + g_ascii_strtoull(line, NULL, 10);
		g_hash_table_insert(counts, name, g_memdup2(&sum, sizeof sum));
	}
	return counts;
}

bool effect_keep_names(const Build *build, Step *step, GError **error)
{
	if (strings_contain(step->files, LLVM_PROFILE_NAME) || strings_contain(step->files, GCC_NAMES))
		return true;
	g_autoptr(GHashTable) evidence = read_evidence(build, true, error);
	if (!evidence)
		return false;
	g_autoptr(GHashTable) counts = counts_by_name(evidence);
	g_autoptr(Strings) lines = strings_new();
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, counts);
	for (void *name, *sum; g_hash_table_iter_next(&iterator, &name, &sum);)
		strings_addf(lines, "%s %" G_GUINT64_FORMAT "\n", (const char *)name, *(const guint64 *)sum);
	strings_sort(lines);
	g_autofree char *text = strings_join(lines, "");
	g_autofree char *path = g_build_filename(step->folder, GCC_NAMES, NULL);
	strings_add(step->files, GCC_NAMES);
	return file_write_text(path, text, error);
}

static void find_gcc_losses(const char *names_path, GHashTable *evidence, GArray *losses)
{
	g_autoptr(GHashTable) counts = counts_by_name(evidence);
	g_autofree char *text = text_read(names_path, NULL);
	char *rest = text;
	for (char *line; rest && (line = text_next_line(&rest)) && strchr(line, ' ');) {
		guint64 then = g_ascii_strtoull(strchr(line, ' '), NULL, 10);
		*strchr(line, ' ') = '\0';
		const guint64 *now = g_hash_table_lookup(counts, line);
		add_loss(losses, line, then - MIN(now ? *now : 0, then));
	}
}

static bool tally_gcc(const Step *step, GHashTable *evidence, Tally *stored, Tally *used, GArray *losses,
		      GError **error)
{
	FOR_EACH_STRING(file, step->files) {
		g_autofree char *path = g_build_filename(step->folder, file, NULL);
		if (g_str_equal(file, GCC_NAMES)) {
			find_gcc_losses(path, evidence, losses);
			continue;
		}
		g_autoptr(GArray) functions = gcov_read_functions(path, error);
		if (!functions)
			return false;
		for (guint i = 0; i < functions->len; i++)
			tally_function(stored, g_array_index(functions, GcovFunction, i).total);
	}
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, evidence);
	for (void *line; g_hash_table_iter_next(&iterator, &line, NULL);)
		tally_function(used, g_ascii_strtoull(line, NULL, 10));
	return true;
}

bool effect_profile_use(const Build *build, const Step *step, ProfileUse *use, GError **error)
{
	bool gcc = !strings_contain(step->files, LLVM_PROFILE_NAME);
	g_autoptr(GHashTable) evidence = read_evidence(build, gcc, error);
	Tally stored = { 0 };
	Tally used = { 0 };
	g_autoptr(GArray) losses = g_array_new(FALSE, FALSE, sizeof(Loss));
	g_array_set_clear_func(losses, loss_clear);
	if (!evidence || !(gcc ? tally_gcc : tally_clang)(step, evidence, &stored, &used, losses, error))
		return false;
	g_array_sort(losses, greater_loss_first);
	for (guint i = 0; i < losses->len; i++)
		g_array_index(losses, Loss, i).share /= fmax(stored.counts, 1);
	*use = (ProfileUse){
		.counts = stored.counts,
		.share = stored.counts > 0 ? fmin(used.counts / stored.counts, 1) : 0,
		.functions = stored.functions,
		.lost_functions = stored.functions - MIN(used.functions, stored.functions),
		.losses = g_steal_pointer(&losses),
	};
	return true;
}

bool effect_placement(const Build *build, const Manifest *recipe, Placement *placement, Strings *astray, GError **error)
{
	*placement = (Placement){ 0 };
	Strings *const examples[FATE_COUNT] = { NULL, astray, astray, astray };
	for (guint i = 0; i < build->binary_count; i++) {
		const Artifact *artifact = build_binary(build, i);
		g_autofree char *path = link_order_path(recipe, artifact->name);
		if (!path)
			continue;
		g_autoptr(OrderFile) order = order_file_load(path, error);
		// The command may have moved the binary since; the copy with its symbols has the same layout.
		const char *linked = artifact->symbols ? artifact->symbols : artifact->path;
		g_autoptr(Program) program = order ? program_open(linked, NULL, NULL, error) : NULL;
		if (!program)
			return false;
		g_autoptr(Survey) survey = survey_new(program);
		g_autoptr(Visit) visit = visit_new(survey, order->trace, CLONES_NEVER);
		placement_add(placement, program, visit, astray ? examples : NULL);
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
		if (binary &&
		    (binary_has_section_prefix(binary, "__llvm_prf_") || binary_holds_text(binary, "GCOV_ERROR_FILE")))
			return true;
	}
	return false;
}

// Rounded down, so that 100% means all.
static char *percent(double share)
{
	return g_strdup_printf("%.*f%%", share == 1 || share == 0 ? 0 : 1, floor(share * 1000) / 10);
}

char *effect_judge(double share, char *line, GError **error)
{
	if (share >= EFFECT_FLOOR)
		return line;
	fail(error, REHONE_ERROR_CHECK, "only %s", line);
	g_free(line);
	return NULL;
}

char *effect_describe_profile_use(const ProfileUse *use)
{
	g_autofree char *share = percent(use->share);
	g_autofree char *lost = g_strdup_printf(" (lost: %u of %u functions)", use->lost_functions, use->functions);
	return g_strdup_printf("%s of the profile's counts used%s", share, use->lost_functions ? lost : "");
}

char *effect_describe_placement(const Placement *placement)
{
	g_autofree char *share = percent(placement_share(placement));
	g_autofree char *gone = g_strdup_printf(" (gone: %u of %u names)", placement->counts[FATE_MISSING],
						placement_entries(placement));
	return g_strdup_printf("%s of the ordered code in place%s", share, placement->counts[FATE_MISSING] ? gone : "");
}

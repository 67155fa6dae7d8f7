#include "optimize/unreached.h"

#include "base/cursor.h"
#include "base/tree.h"
#include "elf/demangle.h"
#include "elf/symbols.h"
#include "pgo/gcov.h"
#include "pgo/merge.h"

#define GCC_DESCRIPTOR_PREFIX "__gcov_."

enum {
	FUNCTIONS_SHOWN = 8,
};

static const double least_share = 0.002;

typedef struct {
	char *name;
	double counts;
} Gap;

typedef struct {
	double total;
	double unreached;
	GArray *gaps;
} Coverage;

static void gap_clear(void *gap)
{
	g_free(((Gap *)gap)->name);
}

static int greater_gap_first(const void *a, const void *b)
{
	return (((const Gap *)a)->counts < ((const Gap *)b)->counts) -
	       (((const Gap *)a)->counts > ((const Gap *)b)->counts);
}

// @trained may be NULL.
static void add_function(Coverage *coverage, const char *name, const guint64 *tested, const guint64 *trained,
			 guint count)
{
	double unreached = 0;
	for (guint i = 0; i < count; i++) {
		coverage->total += (double)tested[i];
		unreached += trained && trained[i] ? 0 : (double)tested[i];
	}
	coverage->unreached += unreached;
	if (unreached > 0 && name)
		g_array_append_val(coverage->gaps, ((Gap){ g_strdup(name), unreached }));
}

static bool cover_llvm(Coverage *coverage, const GArray *trained, const char *tested, GError **error)
{
	g_autoptr(GArray) inputs = inputs_new();
	inputs_add(inputs, tested, 1);
	g_autoptr(Merge) training = merge_inputs(trained, &(MergeOptions){ 0 }, error);
	g_autoptr(Merge) test = training ? merge_inputs(inputs, &(MergeOptions){ 0 }, error) : NULL;
	if (!test)
		return false;
	FOR_EACH(const Record, record, test->profile->records) {
		const Record *other = profile_find(training->profile, record->name_hash, record->structure_hash);
		add_function(coverage, record->name, record->counters,
			     other && other->counter_count == record->counter_count ? other->counters : NULL,
			     record->counter_count);
	}
	return true;
}

// GCC's profiles know a function by two numbers, which follow a pointer in a variable that is named after it.
static void add_gcc_names(GHashTable *names, const char *path)
{
	g_autoptr(Binary) binary = binary_open(path, NULL);
	for (SymbolScan scan = binary ? symbols_scan(binary, SHT_SYMTAB) : (SymbolScan){ 0 };
	     binary && symbols_next(&scan);) {
		guint64 offset;
		if (!g_str_has_prefix(scan.name, GCC_DESCRIPTOR_PREFIX) ||
		    !binary_file_offset(binary, scan.symbol.st_value, &offset))
			continue;
		Cursor file = cursor_over(binary->bytes);
		cursor_seek(&file, offset + (binary->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4));
		guint64 identity = cursor_u64(&file);
		g_hash_table_insert(names, g_memdup2(&identity, sizeof identity),
				    g_strdup(scan.name + strlen(GCC_DESCRIPTOR_PREFIX)));
	}
}

// Marks in @sum, a copy of the test's file, which counters any training workload has reached.
static void add_gcc_training(GArray *sum, const char *path)
{
	g_autoptr(GArray) functions = gcov_read_functions(path, NULL);
	for (guint f = 0; functions && functions->len == sum->len && f < sum->len; f++) {
		const GArray *from = g_array_index(functions, GcovFunction, f).counters;
		GArray *to = g_array_index(sum, GcovFunction, f).counters;
		for (guint i = 0; i < MIN(from->len, to->len); i++)
			g_array_index(to, guint64, i) |= g_array_index(from, guint64, i);
	}
}

static bool cover_gcc_file(Coverage *coverage, GHashTable *names, const GArray *trained, const char *tested,
			   const char *file, GError **error)
{
	g_autofree char *path = g_build_filename(tested, file, NULL);
	g_autoptr(GArray) functions = gcov_read_functions(path, error);
	g_autoptr(GArray) sum = functions ? gcov_read_functions(path, error) : NULL;
	if (!sum)
		return false;
	for (guint f = 0; f < sum->len; f++) {
		GArray *counters = g_array_index(sum, GcovFunction, f).counters;
		guint count = counters->len;
		g_array_set_size(g_array_set_size(counters, 0), count);
	}
	for (guint i = 0; i < trained->len; i++) {
		g_autofree char *other = g_build_filename(g_array_index(trained, Input, i).path, file, NULL);
		add_gcc_training(sum, other);
	}
	for (guint f = 0; f < functions->len; f++) {
		const GcovFunction *function = &g_array_index(functions, GcovFunction, f);
		add_function(coverage, g_hash_table_lookup(names, &function->identity),
			     (const guint64 *)(void *)function->counters->data,
			     (const guint64 *)(void *)g_array_index(sum, GcovFunction, f).counters->data,
			     function->counters->len);
	}
	return true;
}

static bool cover_gcc(Coverage *coverage, const Variant *instrumented, const GArray *trained, const char *tested,
		      GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
	FOR_EACH(const Artifact, artifact, instrumented->build->artifacts)
		add_gcc_names(names, artifact->symbols ? artifact->symbols : artifact->path);
	g_autoptr(Strings) files = tree_files(tested);
	FOR_EACH_STRING(file, files)
		if (!cover_gcc_file(coverage, names, trained, tested, file, error))
			return false;
	return true;
}

json_t *unreached_find(const Loop *loop, const Variant *instrumented, const GArray *trained, const char *tested,
		       GError **error)
{
	g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(Gap));
	g_array_set_clear_func(gaps, gap_clear);
	Coverage coverage = { .gaps = gaps };
	if (loop->compiler->family == COMPILER_GCC ? !cover_gcc(&coverage, instrumented, trained, tested, error)
						   : !cover_llvm(&coverage, trained, tested, error))
		return NULL;
	g_array_sort(gaps, greater_gap_first);
	json_t *functions = json_array();
	double total = MAX(coverage.total, 1);
	for (guint i = 0;
	     i < MIN(gaps->len, FUNCTIONS_SHOWN) && g_array_index(gaps, Gap, i).counts >= least_share * total; i++) {
		const char *full = g_array_index(gaps, Gap, i).name;
		// A local function's name follows that of its file.
		g_autofree char *name = demangle(strchr(full, ';') ? strchr(full, ';') + 1 : full);
		json_array_append_new(functions, json_pack("{s:o, s:f}", "name", json_text(name), "share",
							   g_array_index(gaps, Gap, i).counts / total));
	}
	return json_pack("{s:f, s:o}", "share", coverage.unreached / total, "functions", functions);
}

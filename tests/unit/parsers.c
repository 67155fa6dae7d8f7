// Feeds each parser a good file, then damaged copies of it. Under ASan, any stray read ends the test.
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "bench/changes.h"
#include "elf/apk.h"
#include "elf/objects.h"
#include "order/link_map.h"
#include "order/visit.h"
#include "pgo/gcov.h"
#include "pgo/indexed.h"
#include "pgo/input.h"
#include "pgo/text.h"
#include "profile/export.h"
#include "project/config.h"
#include "unit.h"

enum {
	MUTATIONS = 1500,
};

typedef struct {
	const char *name;
	const char *make; // A shell command that writes the good file.
	const char *path;
	bool (*parse)(const char *path, GError **error);
} Parser;

static bool parse_profile(const char *path, GError **error)
{
	g_autoptr(Profile) profile = input_load_profile(path, error);
	if (profile) {
		g_bytes_unref(indexed_write(profile, INDEXED_NEWEST));
		g_bytes_unref(profile_text_write(profile));
	}
	return profile != NULL;
}

static bool parse_trace(const char *path, GError **error)
{
	g_autofree char *text = text_read(path, error);
	g_autoptr(GPtrArray) traces = traces_new();
	return text && traces_parse(text, path, traces, error);
}

static bool parse_program(const char *path, GError **error)
{
	g_autoptr(Program) program = program_open(path, NULL, NULL, error);
	g_autoptr(Survey) survey = program ? survey_new(program) : NULL;
	return survey != NULL;
}

static bool parse_gcov(const char *path, GError **error)
{
	g_autoptr(GArray) totals = gcov_read_totals(path, error);
	return totals != NULL;
}

static bool parse_archive(const char *path, GError **error)
{
	g_autoptr(GPtrArray) objects = objects_in_file(path);
	guint sources = 0;
	FOR_EACH(const Object, object, objects) {
		g_autoptr(Strings) names = object_source_names(object);
		sources += names->len;
	}
	return sources > 0 || fail(error, REHONE_ERROR_INPUT, "%s has no objects", path);
}

static bool parse_link_map(const char *path, GError **error)
{
	g_autoptr(LinkMap) map = link_map_load(path, error);
	return map != NULL;
}

static bool parse_recording(const char *path, GError **error)
{
	g_autoptr(Recording) recording = recording_load(STRV(path), &(RecordingOptions){ .stacks = true }, error);
	if (recording)
		g_bytes_unref(export_pprof(recording));
	return recording != NULL;
}

static bool parse_apk(const char *path, GError **error)
{
	g_autoptr(GBytes) apk = file_read(path, error);
	g_autofree char *name = apk_member_at(apk, 100, &(guint64){ 0 });
	g_autoptr(GBytes) member = name ? apk_member(apk, name) : NULL;
	return member || fail(error, REHONE_ERROR_INPUT, "%s has no member there", path);
}

static bool parse_config(const char *path G_GNUC_UNUSED, GError **error)
{
	g_autoptr(Project) project = project_new();
	return config_load(project, error);
}

static bool parse_results(const char *path, GError **error)
{
	g_autoptr(Results) results = results_load(path, NULL, error);
	g_autoptr(Changes) changes = results ? changes_find(results, results, 0.01, 1) : NULL;
	return changes != NULL;
}

#define PROGRAM                                                                                                        \
	"echo 'static int f(int x) { return x; } int (*volatile p)(int) = f; int main(void) { return p(0); }' >a.c "   \
	"&& "
#define CLANG_PROFILE(version) PROGRAM "clang-" version " -fprofile-generate a.c && LLVM_PROFILE_FILE=a.profraw ./a.out"

#define RECORDING(form)                                                                                                \
	"gcc \"$TESTS/fixtures/perf_data.c\" && ./a.out " form " <\"$TESTS/fixtures/recording.txt\" >a.data"

static const Parser parsers[] = {
	{ "perf_pipe", RECORDING("pipe"), "a.data", parse_recording },
	{ "simpleperf", RECORDING("simpleperf"), "a.data", parse_recording },
	{ "apk", "seq 50 >a && seq 9 >b && zip -q0 a.apk a b", "a.apk", parse_apk },
	{ "raw_8", CLANG_PROFILE("14"), "a.profraw", parse_profile },
	{ "raw_10", CLANG_PROFILE("19"), "a.profraw", parse_profile },
	{ "indexed", CLANG_PROFILE("19") " && llvm-profdata-19 merge a.profraw -o a.profdata", "a.profdata",
	  parse_profile },
	{ "text", CLANG_PROFILE("19") " && llvm-profdata-19 merge --text a.profraw -o a.text", "a.text",
	  parse_profile },
	{ "trace", "cp \"$TESTS/fixtures/format-1.trace\" a.trace", "a.trace", parse_trace },
	{ "program", PROGRAM "gcc -Wl,-z,noseparate-code,-z,norelro a.c", "a.out", parse_program },
	{ "gcda", PROGRAM "gcc -fprofile-generate a.c && ./a.out", "a.gcda", parse_gcov },
	{ "archive", PROGRAM "gcc -c a.c -o a_name_of_some_length.o && ar rc a.a *.o", "a.a", parse_archive },
	{ "hyperfine", "hyperfine -N -r 5 --export-json results true", "results", parse_results },
	{ "google",
	  "echo '{\"benchmarks\": [{\"name\": \"\\ud83d\\ude00/a\", \"real_time\": 1e3, \"x\": NaN}]}' >results",
	  "results", parse_results },
	{ "jmh",
	  "echo '[{\"benchmark\": \"a\", \"primaryMetric\": {\"rawDataHistogram\": [[[[1, 2]]], [[[3, 4]]]]}}]' "
	  ">results",
	  "results", parse_results },
	{ "csv", "printf '\"a,\"\"b\",1,2.5\\nc/d,3\\n' >results", "results", parse_results },
	{ "link_map", PROGRAM "gcc -ffunction-sections a.c -Wl,-Map=a.map", "a.map", parse_link_map },
	{ "config",
	  "printf 'binary: [a, &b b]\\ntrain:\\n- {command: *b, env: {A: b}, weight: 2}\\n- c\\nbudget: 1m\\n' "
	  ">" PROJECT_FILE,
	  PROJECT_FILE, parse_config },
};

static void mutate(GRand *random, GByteArray *file)
{
	static const guint8 notable[] = { 0, 1, 0x7f, 0x80, 0xff, '\n', ' ', '/' };
	for (int edits = g_rand_int_range(random, 1, 4); edits > 0 && file->len > 1; edits--) {
		guint at = g_rand_int(random) % file->len;
		guint kind = g_rand_int(random) % 8;
		if (kind == 0)
			g_byte_array_set_size(file, at + 1);
		else if (kind == 1)
			g_byte_array_remove_index(file, at);
		else
			file->data[at] =
				kind < 5 ? notable[g_rand_int(random) % sizeof notable] : (guint8)g_rand_int(random);
	}
}

static void test_parser(const void *context)
{
	const Parser *parser = context;
	g_autoptr(GError) problem = NULL;
	g_autofree char *made = process_capture(STRV("sh", "-c", parser->make), NULL, &problem);
	g_assert_no_error(problem);
	parser->parse(parser->path, &problem);
	g_assert_no_error(problem);

	g_autoptr(GBytes) good = file_read(parser->path, NULL);
	g_autoptr(GRand) random = g_rand_new_with_seed(6);
	int refused = 0;
	for (int i = 0; i < MUTATIONS; i++) {
		g_autoptr(GByteArray) file = g_bytes_unref_to_array(g_bytes_ref(good));
		mutate(random, file);
		g_assert_true(file_write(parser->path, file->data, file->len, NULL));
		g_autoptr(GError) error = NULL;
		if (!parser->parse(parser->path, &error)) {
			g_assert_error(error, REHONE_ERROR, REHONE_ERROR_INPUT);
			g_assert_nonnull(strstr(error->message, parser->path));
			refused++;
		}
	}
	g_assert_cmpint(refused, >, 0);
}

void add_parser_tests(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(parsers); i++) {
		g_autofree char *name = g_strconcat("/parsers/", parsers[i].name, NULL);
		g_test_add_data_func(name, &parsers[i], test_parser);
	}
}

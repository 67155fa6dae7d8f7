#include "doctor/tools.h"

#include "base/files.h"
#include "base/tree.h"
#include "toolchain/bolt.h"
#include "toolchain/linker.h"

typedef struct {
	Report *report;
	Table *table; // NULL until something is missing.
	json_t *list;
} Missing;

static void add_missing(Missing *missing, const char *tool, const char *purpose, const char *package)
{
	if (!missing->table)
		missing->table = report_table(missing->report, STRV("missing", "needed for", "Debian package"));
	table_cell(missing->table, "%s", tool);
	table_cell(missing->table, "%s", purpose);
	table_cell(missing->table, "%s", package);
	json_array_append_new(missing->list,
			      json_pack("{s:s, s:s, s:s}", "tool", tool, "needed_for", purpose, "package", package));
}

static GPtrArray *list_compilers(Report *report)
{
	g_autoptr(Strings) names =
		strings_from(STRV("cc", "gcc", "clang", "rustc", "aarch64-linux-gnu-gcc", "arm-linux-gnueabihf-gcc"));
	for (int version = 11; version <= 30; version++)
		strings_addf(names, "clang-%d", version);
	Table *table = report_table(report, STRV("compiler here", "version", "builds for"));
	json_t *list = json_array();
	GPtrArray *compilers = g_ptr_array_new_with_free_func((GDestroyNotify)compiler_free);
	FOR_EACH_STRING(name, names) {
		g_autofree char *path = g_find_program_in_path(name);
		Compiler *compiler = path ? compiler_identify(STRV(name), NULL) : NULL;
		if (!compiler)
			continue;
		g_ptr_array_add(compilers, compiler);
		table_cell(table, "%s", name);
		table_cell(table, "%s", compiler->version);
		table_cell(table, "%s", compiler->triple);
		json_array_append_new(list, json_pack("{s:s, s:s, s:o}", "name", name, "version", compiler->version,
						      "triple", json_text(compiler->triple)));
	}
	json_object_set_new(report->json, "compilers", list);
	return compilers;
}

static void examine_clang(Missing *missing, const Compiler *clang)
{
	g_autofree char *directory = g_dir_make_tmp("rehone-XXXXXX", NULL);
	const struct {
		const char *const *flags;
		const char *tool;
		const char *stage;
		const char *prefix;
		const char *suffix;
	} needs[] = {
		{ STRV("-fprofile-generate"), "the profile runtime", "pgo", "libclang-rt", "-dev" },
		{ STRV("-flto", "-fuse-ld=lld"), "lld", "lto", "lld", "" },
	};
	g_autoptr(Strings) all = strings_new();
	for (size_t i = 0; i < G_N_ELEMENTS(needs); i++)
		strings_add_all(all, needs[i].flags);
	bool lacks_some = directory && !linker_try(clang, all, directory, NULL);
	for (size_t i = 0; lacks_some && i < G_N_ELEMENTS(needs); i++) {
		g_autoptr(Strings) flags = strings_from(needs[i].flags);
		g_autofree char *purpose =
			g_strdup_printf("%s with %s", needs[i].stage, (const char *)clang->command->pdata[0]);
		g_autofree char *package = g_strdup_printf("%s-%u%s", needs[i].prefix, clang->major, needs[i].suffix);
		if (!linker_try(clang, flags, directory, NULL))
			add_missing(missing, needs[i].tool, purpose, package);
	}
	if (directory)
		tree_remove(directory, NULL);
}

static void examine_bolt(Missing *missing)
{
	g_autofree char *bolt = bolt_find(NULL);
	g_autofree char *runtime = bolt ? g_canonicalize_filename("../../lib/libbolt_rt_instr.a", bolt) : NULL;
	if (!bolt || !file_exists(runtime))
		add_missing(missing, bolt ? "BOLT's runtime" : "llvm-bolt", "the bolt stage",
			    bolt ? "libbolt-19-dev" : "bolt-19 libbolt-19-dev");
}

void tools_examine(Report *report)
{
	static const char *const programs[][3] = {
		{ "cc", "any build", "gcc" },
		{ "make", "most builds", "make" },
		{ "git", "publish and pgo update", "git" },
		{ "perf", "profile record, and the report's flame graph", "linux-perf" },
		{ "adb", "--target adb", "adb" },
		{ "ssh", "--target ssh", "openssh-client" },
		{ "javac", "suite", "default-jdk-headless" },
	};
	g_autoptr(GPtrArray) compilers = list_compilers(report);
	Missing missing = { report, NULL, json_array() };
	json_object_set_new(report->json, "missing", missing.list);
	for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
		g_autofree char *path = g_find_program_in_path(programs[i][0]);
		if (!path)
			add_missing(&missing, programs[i][0], programs[i][1], programs[i][2]);
	}
	g_autoptr(GHashTable) versions = g_hash_table_new(g_str_hash, g_str_equal);
	FOR_EACH(const Compiler, compiler, compilers)
		if (compiler->family == COMPILER_CLANG && g_hash_table_add(versions, compiler->version))
			examine_clang(&missing, compiler);
	examine_bolt(&missing);
	if (!missing.table)
		report_line(report, "No tool is missing.");
}

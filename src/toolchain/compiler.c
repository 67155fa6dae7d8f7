#include "toolchain/compiler.h"

#include "base/fields.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

char *compiler_run(const Compiler *compiler, const char *directory, const char *const *arguments, GError **error)
{
	g_autoptr(Strings) argv = strings_copy(compiler->command);
	strings_add_all(argv, arguments);
	return process_capture(strings_strv(argv), directory, error);
}

// The value of a numeric macro in the output of -dM, or 0.
static unsigned macro(const char *macros, const char *name)
{
	g_autofree char *definition = g_strdup_printf("#define %s ", name);
	const char *found = strstr(macros, definition);
	return found ? (unsigned)g_ascii_strtoull(found + strlen(definition), NULL, 10) : 0;
}

static bool identify_rustc(Compiler *compiler, GError **error)
{
	const char *program = compiler->command->pdata[0];
	g_autofree char *about = process_capture(STRV(program, "-vV"), NULL, error);
	g_autoptr(GRegex) pattern =
		g_regex_new("^host: (\\S+)\\s+release: ((\\d+\\.\\d+)\\S*)", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	if (!about || !g_regex_match(pattern, about, 0, &match))
		return about && fail(error, REHONE_ERROR_INPUT, "%s -vV does not say what rustc does", program);
	g_auto(GStrv) groups = g_match_info_fetch_all(match);
	const char *target = fields_get(compiler->command, "--target");
	compiler->family = COMPILER_RUST;
	compiler->version = g_strconcat("rustc ", groups[2], NULL);
	compiler->triple = g_strdup(target ? path_name(target) : groups[1]);
	compiler->toolchain = g_strconcat(compiler->triple, "-rustc-", groups[3], NULL);
	return true;
}

Compiler *compiler_identify(const char *const *command, GError **error)
{
	g_autoptr(Compiler) compiler = g_new0(Compiler, 1);
	compiler->command = strings_from(command);
	if (g_str_has_prefix(path_name(command[0]), "rustc"))
		return identify_rustc(compiler, error) ? g_steal_pointer(&compiler) : NULL;
	g_autofree char *macros = compiler_run(compiler, NULL, STRV("-dM", "-E", "-x", "c", "/dev/null"), error);
	if (!macros)
		return NULL;
	if (!macro(macros, "__clang__") && !macro(macros, "__GNUC__")) {
		fail(error, REHONE_ERROR_INPUT, "%s is neither GCC nor clang. Build with one of them", command[0]);
		return NULL;
	}
	g_autofree char *machine = compiler_run(compiler, NULL, STRV("-dumpmachine"), error);
	if (!machine)
		return NULL;

	bool clang = macro(macros, "__clang__");
	const char *name = clang ? "clang" : "gcc";
	compiler->family = clang ? COMPILER_CLANG : COMPILER_GCC;
	compiler->major = macro(macros, clang ? "__clang_major__" : "__GNUC__");
	compiler->version = g_strdup_printf("%s %u.%u.%u", name, compiler->major,
					    macro(macros, clang ? "__clang_minor__" : "__GNUC_MINOR__"),
					    macro(macros, clang ? "__clang_patchlevel__" : "__GNUC_PATCHLEVEL__"));
	// GCC gives its default machine even with -m32.
	compiler->triple = macro(macros, "__i386__") ? text_replace(machine, "x86_64", "i686") : g_strdup(machine);
	compiler->toolchain = g_strdup_printf("%s-%s-%u", compiler->triple, name, compiler->major);
	return g_steal_pointer(&compiler);
}

void compiler_free(Compiler *compiler)
{
	g_ptr_array_unref(compiler->command);
	g_free(compiler->version);
	g_free(compiler->triple);
	g_free(compiler->toolchain);
	g_free(compiler);
}

char *compiler_lto_plugin(const Compiler *compiler)
{
	bool gcc = compiler->family == COMPILER_GCC;
	g_autofree char *answer = compiler_run(
		compiler, NULL, STRV(gcc ? "-print-file-name=liblto_plugin.so" : "-print-resource-dir"), NULL);
	if (!answer)
		return NULL;
	// Clang's resources are in lib/clang/VERSION.
	g_autofree char *path = gcc ? g_strdup(answer) : g_build_filename(answer, "../../LLVMgold.so", NULL);
	return path_resolve(path);
}

char *compiler_gcov_tool(const Compiler *compiler, GError **error)
{
	g_autofree char *full = g_strdup_printf("%s-gcov-tool-%u", compiler->triple, compiler->major);
	g_autofree char *real = path_resolve(compiler->command->pdata[0]);
	g_autofree char *directory = g_path_get_dirname(real ? real : ".");
	g_autofree char *beside = g_build_filename(directory, "gcov-tool", NULL);
	const char *const names[] = { full, full + strlen(compiler->triple) + 1, beside };
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		char *path = g_find_program_in_path(names[i]);
		if (path)
			return path;
	}
	fail(error, REHONE_ERROR_FAILED, "merging the profiles of several workloads needs %s. It comes with GCC", full);
	return NULL;
}

#include "toolchain/linker.h"

#include "base/files.h"
#include "base/process.h"

bool linker_identify(const char *const *driver, Linker *linker, GError **error)
{
	g_autoptr(Strings) argv = strings_from(driver);
	strings_add(argv, "-Wl,--version");
	g_autofree char *version = process_capture(strings_strv(argv), NULL, error);
	if (!version)
		return false;
	// The others call themselves "compatible with GNU ld".
	if (g_str_has_prefix(version, "GNU ld"))
		*linker = LINKER_GNU;
	else if (g_str_has_prefix(version, "GNU gold"))
		*linker = LINKER_GOLD;
	else
		*linker = strstr(version, "LLD ") ? LINKER_LLD : LINKER_OTHER;
	return true;
}

bool linker_try(const Compiler *compiler, const Strings *flags, const char *directory, GError **error)
{
	// The table needs a relocation.
	static const char source[] = "static int zero;\n"
				     "int *volatile table[] = { &zero };\n"
				     "int main(void) { return *table[0]; }\n";
	g_autofree char *path = g_build_filename(directory, "probe.c", NULL);
	// Linkers only warn of a -z keyword that they do not know.
	g_autoptr(Strings) arguments =
		strings_from(STRV("-x", "c", "probe.c", "-o", LINKER_PROBE, "-Wl,--fatal-warnings"));
	strings_add_all(arguments, strings_strv(flags));
	if (!file_write_text(path, source, error))
		return false;
	// rustc links through the C compiler.
	g_autoptr(Strings) cc = strings_from(STRV("cc"));
	g_autofree char *built =
		compiler_run(compiler->family == COMPILER_RUST ? &(Compiler){ .command = cc } : compiler, directory,
			     strings_strv(arguments), error);
	return built != NULL;
}

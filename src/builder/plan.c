#include "builder/plan.h"

#include "base/fields.h"
#include "builder/session.h"
#include "shim/session.h"
#include "toolchain/compiler.h"

static bool offer_plugin(const char *session, const Compiler *compiler, GError **error)
{
	g_autofree char *plugin = compiler_lto_plugin(compiler);
	g_autofree char *link = g_build_filename(session, SESSION_PLUGIN, NULL);
	return !plugin || file_symlink(plugin, link, error);
}

static void add_each(Strings *plan, const char *key, const Strings *flags)
{
	FOR_EACH_STRING(flag, flags)
		fields_add(plan, g_str_equal(flag, "-O2") || g_str_equal(flag, "-O3") ? PLAN_LEVEL : key, flag);
}

static bool add_flags(Strings *plan, const char *session, const Compiler *compiler, GError **error)
{
	g_autofree char *settings_path = g_build_filename(session, SESSION_SETTINGS, NULL);
	g_autoptr(Strings) settings = fields_read(settings_path, error);
	g_autofree char *folder = NULL;
	g_autoptr(Manifest) manifest =
		settings ? session_load_manifest(settings, compiler->toolchain, &folder, error) : NULL;
	if (!manifest)
		return false;
	g_autoptr(Strings) compile_flags = manifest_flags(manifest, false, folder, fields_get(settings, SETTING_ROOT));
	g_autoptr(Strings) link_flags = manifest_flags(manifest, true, folder, fields_get(settings, SETTING_ROOT));
	add_each(plan, PLAN_COMPILE_FLAG, compile_flags);
	add_each(plan, PLAN_LINK_FLAG, link_flags);

	bool gcc = compiler->family == COMPILER_GCC;
	if (gcc && strings_have_prefix(compile_flags, "-fprofile-"))
		fields_add(plan, PLAN_RELATIVE_PATHS, "");
	if (strings_have_prefix(compile_flags, "-fprofile-use"))
		fields_add(plan, PLAN_EVIDENCE, gcc ? EVIDENCE_GCC : EVIDENCE_CLANG);
	else if (strings_have_prefix(compile_flags, "-Cprofile-use"))
		fields_add(plan, PLAN_EVIDENCE, EVIDENCE_RUST);
	else if (fields_get(settings, SETTING_LIST_HEADERS) && compiler->family != COMPILER_RUST)
		fields_add(plan, PLAN_EVIDENCE, EVIDENCE_HEADERS);
	return !strings_have_prefix(compile_flags, "-flto") || offer_plugin(session, compiler, error);
}

bool plan_write(const char *session, const char *path, const char *const *command, GError **error)
{
	// A build may also use a compiler that we do not know, for parts that are not being optimised.
	g_autoptr(Compiler) compiler = compiler_identify(command, NULL);
	g_autoptr(Strings) plan = strings_new();
	fields_add(plan, PLAN_TOOLCHAIN, compiler ? compiler->toolchain : command[0]);
	return (!compiler || add_flags(plan, session, compiler, error)) && fields_write(plan, path, error);
}

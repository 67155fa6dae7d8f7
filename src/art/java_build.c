#include "art/java_build.h"

#include "base/fields.h"
#include "base/files.h"
#include "base/process.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/tree.h"

// The record of a build has these, and the hash of each file by its path.
#define RECORD_TOOLS "tools"
#define RECORD_TYPE "type"

// The newest of the SDK's versions of @name in @folder, or NULL.
static char *find_in_sdk(const char *folder, const char *name)
{
	const char *sdk = g_getenv("ANDROID_HOME") ? g_getenv("ANDROID_HOME") : g_getenv("ANDROID_SDK_ROOT");
	g_autofree char *parent = sdk ? g_build_filename(sdk, folder, NULL) : NULL;
	g_autoptr(Strings) versions = sdk ? directory_names(parent) : strings_new();
	char *newest = NULL;
	FOR_EACH_STRING(version, versions) {
		g_autofree char *path = g_build_filename(parent, version, name, NULL);
		if (file_exists(path) && (!newest || strverscmp(path, newest) > 0)) {
			g_free(newest);
			newest = g_steal_pointer(&path);
		}
	}
	return newest;
}

static Strings *find_tool(const char *command, const char *name, GError **error)
{
	g_auto(GStrv) words = NULL;
	g_autofree char *path = g_shell_parse_argv(command ? command : name, NULL, &words, NULL)
					? g_find_program_in_path(words[0])
					: NULL;
	if (!path && !command)
		path = find_in_sdk("build-tools", name);
	if (!path) {
		fail(error, REHONE_ERROR_INPUT, "there is no %s. Install %s, or name it with --%s",
		     command ? command : name,
		     g_str_equal(name, "d8") ? "the Android SDK's build tools and set ANDROID_HOME" : "a JDK", name);
		return NULL;
	}
	Strings *argv = strings_from(STRV(path));
	strings_add_all(argv, (const char *const *)words + 1);
	return argv;
}

// Asking a Java tool for its version would take longer than all else that we do.
static char *identify(const Strings *argv, const Strings *jars)
{
	g_autoptr(Strings) files = strings_copy(jars);
	strings_add(files, argv->pdata[0]);
	g_autoptr(Strings) parts = strings_copy(argv);
	FOR_EACH_STRING(path, files) {
		struct stat status = { 0 };
		stat(path, &status);
		strings_addf(parts, "%s %" G_GUINT64_FORMAT " %" G_GINT64_FORMAT, path, (guint64)status.st_ino,
			     time_in_microseconds(status.st_ctim));
	}
	return strings_join(parts, " ");
}

static Strings *record_of(const JavaSources *sources, const Strings *javac)
{
	Strings *record = strings_new();
	g_autofree char *tools = identify(javac, sources->jars);
	fields_add(record, RECORD_TOOLS, tools);
	FOR_EACH(const JavaFile, file, sources->files) {
		fields_add(record, file->hash, file->path);
		FOR_EACH_STRING(type, file->types)
			strings_addf(record, RECORD_TYPE "=%s %s", file->id, type);
	}
	return record;
}

// The class of a type that is gone would still satisfy those that use it.
static bool can_build_on(const Strings *earlier, const Strings *record)
{
	FOR_EACH_STRING(field, earlier)
		if ((field_value(field, RECORD_TOOLS) || field_value(field, RECORD_TYPE)) &&
		    !strings_contain(record, field))
			return false;
	return earlier->len > 0;
}

static bool compile(const JavaSources *sources, Strings *javac, const Strings *class_path, const char *record_path,
		    guint *compiled, GError **error)
{
	g_autoptr(Strings) record = record_of(sources, javac);
	g_autoptr(Strings) earlier = fields_read(record_path, NULL);
	bool builds_on = earlier && file_exists(class_path->pdata[0]) && can_build_on(earlier, record);
	g_autofree char *joined = strings_join(class_path, ":");
	strings_add_all(javac, STRV("-encoding", "UTF-8", "-nowarn", "-g", "-cp", joined, "-d", class_path->pdata[0]));
	guint options = javac->len;
	FOR_EACH(const JavaFile, file, sources->files) {
		g_autofree char *field = g_strconcat(file->hash, "=", file->path, NULL);
		if (!builds_on || !strings_contain(earlier, field))
			strings_add(javac, file->path);
	}
	*compiled = javac->len - options;
	if (*compiled == 0)
		return true;
	progress_step("compiling %u file%s", *compiled, text_plural(*compiled));
	if (!tree_remove(record_path, error) || (!builds_on && !tree_reset(class_path->pdata[0], error)))
		return false;
	g_autofree char *said = process_capture(strings_strv(javac), NULL, error);
	return said && fields_write(record, record_path, error);
}

static bool make_dex(const JavaTools *tools, const Strings *class_path, const char *archive, bool changed,
		     GError **error)
{
	g_autoptr(Strings) d8 = find_tool(tools->d8, "d8", error);
	if (!d8)
		return false;
	g_autoptr(Strings) none = strings_new();
	g_autofree char *identity = identify(d8, none);
	g_autofree char *record_path = g_strconcat(archive, ".record", NULL);
	g_autofree char *earlier = text_read(record_path, NULL);
	if (!changed && file_exists(archive) && g_strcmp0(earlier, identity) == 0)
		return true;
	progress_step("making the dex archive");
	// d8 goes by the name's ending.
	g_autofree char *jar = g_strconcat(archive, ".jar", NULL);
	g_autofree char *platform = find_in_sdk("platforms", "android.jar");
	strings_add_all(d8, STRV("--release", "--output", jar, platform ? "--lib" : NULL, platform));
	g_autoptr(Strings) names = tree_files(class_path->pdata[0]);
	FOR_EACH_STRING(name, names)
		g_ptr_array_add(d8, g_build_filename(class_path->pdata[0], name, NULL));
	strings_add_all(d8, strings_strv(class_path) + 1);
	g_autofree char *said = tree_remove(archive, error) ? process_capture(strings_strv(d8), NULL, error) : NULL;
	return said && file_move(jar, archive, error) && file_write_text(record_path, identity, error);
}

Strings *java_build(const JavaSources *sources, const JavaTools *tools, bool for_dex, const char *directory,
		    guint *compiled, GError **error)
{
	g_autoptr(Strings) javac = find_tool(tools->javac, "javac", error);
	if (!javac)
		return NULL;
	// Every d8 reads these.
	if (for_dex && !tools->javac)
		strings_add_all(javac, STRV("--release", "8"));
	g_autoptr(Strings) class_path = strings_new();
	g_ptr_array_add(class_path, g_build_filename(directory, for_dex ? "dex-classes" : "classes", NULL));
	strings_add_all(class_path, strings_strv(sources->jars));
	g_autofree char *record_path = g_strconcat(class_path->pdata[0], ".record", NULL);
	g_autofree char *archive = g_build_filename(directory, DEX_ARCHIVE, NULL);
	if (!compile(sources, javac, class_path, record_path, compiled, error) ||
	    (for_dex && !make_dex(tools, class_path, archive, *compiled > 0, error)))
		return NULL;
	return for_dex ? strings_from(STRV(archive)) : g_steal_pointer(&class_path);
}

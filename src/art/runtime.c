#include "art/runtime.h"

#include "art/java_build.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/tree.h"

#define PROFILE "bench.prof"
#define STAMP "compiled"

typedef struct {
	Runtime *runtime;
	const ArtChoice *choice;
	const RuntimeSetting *setting;
	const Art *art;
	const char *inside; // The runtime's directory, as seen from inside a chroot.
	const char *filter;
} Preparation;

bool runtime_is_art(const Target *target, const ArtChoice *choice)
{
	if (choice->command)
		return strstr(choice->command, "dalvikvm") || choice->mode || choice->compiler_mode ||
		       choice->android_root;
	return target_adb(target) || g_getenv("ART_COMMAND") || choice->mode || choice->compiler_mode ||
	       choice->android_root || choice->chroot;
}

void runtime_free(Runtime *runtime)
{
	g_ptr_array_unref(runtime->command);
	g_free(runtime->directory);
	g_free(runtime);
}

Strings *runtime_words(const Runtime *runtime, const char *const *flags, const char *const *arguments)
{
	Strings *words = strings_copy(runtime->command);
	for (int i = 0; flags && flags[i] && runtime->flags_at; i++)
		g_ptr_array_insert(words, (int)runtime->flags_at + i, g_strdup(flags[i]));
	strings_add_all(words, arguments);
	return words;
}

Job *runtime_job(const Runtime *runtime, const char *what, const char *const *flags, const char *const *arguments)
{
	g_autoptr(Strings) words = runtime_words(runtime, flags, arguments);
	g_autofree char *command = shell_join(strings_strv(words));
	Job *job = job_new(what, command, strings_strv(words));
	job_set_directory(job, runtime->directory);
	return job;
}

static bool add_words(Strings *argv, const char *command, GError **error)
{
	g_auto(GStrv) words = NULL;
	if (!g_shell_parse_argv(command, NULL, &words, NULL))
		return fail(error, REHONE_ERROR_INPUT, "--runtime '%s' is empty, or has a quote that is not closed",
			    command);
	strings_add_all(argv, (const char *const *)words);
	return true;
}

static bool prepare_jvm(Runtime *runtime, const ArtChoice *choice, const RuntimeSetting *setting, GError **error)
{
	g_autofree char *directory = g_build_filename(setting->directory, "run", NULL);
	g_autofree char *resources = g_build_filename(directory, "resources", NULL);
	g_autoptr(Strings) pushed = strings_copy(setting->class_path);
	strings_add(pushed, directory);
	if (!tree_reset(directory, error) ||
	    (setting->sources->resources && !file_symlink(setting->sources->resources, resources, error)) ||
	    !target_push(runtime->target, pushed, error) ||
	    !add_words(runtime->command, choice->command ? choice->command : "java", error))
		return false;
	// It runs in another directory.
	char **program = (char **)&runtime->command->pdata[0];
	g_autofree char *given = g_steal_pointer(program);
	*program = strchr(given, '/') && !target_is_remote(runtime->target) ? g_canonicalize_filename(given, NULL)
									    : g_strdup(given);
	g_autoptr(Strings) entries = strings_new();
	FOR_EACH_STRING(entry, setting->class_path)
		g_ptr_array_add(entries, target_path(runtime->target, entry));
	g_autofree char *class_path = strings_join(entries, ":");
	runtime->flags_at = runtime->command->len;
	strings_add_all(runtime->command, STRV("-cp", class_path));
	runtime->directory = target_path(runtime->target, directory);
	return true;
}

static bool write_art_command(const Preparation *preparation, GError **error)
{
	Runtime *runtime = preparation->runtime;
	const ArtChoice *choice = preparation->choice;
	const char *custom = choice->command ? NULL : g_getenv("ART_COMMAND");
	if (custom) {
		g_autofree char *quoted = shell_quote(preparation->inside);
		g_autofree char *text = text_replace(custom, "{workdir}", quoted);
		g_autofree char *script = g_strconcat(text, " \"$@\"", NULL);
		strings_add_all(runtime->command, STRV("sh", "-c", script, "sh"));
		return true;
	}
	if (!choice->command && !preparation->art->dalvikvm)
		return fail(error, REHONE_ERROR_INPUT,
			    "%s has no dalvikvm%s. Name an ART with --android-root, or a device with --target adb",
			    target_name(runtime->target), choice->mode ? choice->mode : "");
	strings_add_all(runtime->command, strings_strv(preparation->art->prefix));
	strings_addf(runtime->command, "ANDROID_DATA=%s", preparation->inside);
	// chroot leaves the directory.
	if (choice->chroot)
		strings_add_all(runtime->command, STRV("sh", "-c", "cd \"$0\" && exec \"$@\"", preparation->inside));
	guint program = runtime->command->len;
	if (!add_words(runtime->command, choice->command ? choice->command : "dalvikvm", error))
		return false;
	if (preparation->art->dalvikvm && g_str_equal(runtime->command->pdata[program], "dalvikvm")) {
		g_free(runtime->command->pdata[program]);
		runtime->command->pdata[program] = g_strdup(preparation->art->dalvikvm);
	}
	const char *mode = choice->compiler_mode ? choice->compiler_mode : "";
	bool jit = g_ascii_strcasecmp(mode, "jit") == 0 || g_str_equal(mode, "speed-profile");
	strings_add(runtime->command, g_ascii_strcasecmp(mode, "interpreter") == 0 ? "-Xint"
				      : jit					   ? "-Xusejit:true"
										   : "-Xusejit:false");
	runtime->flags_at = runtime->command->len;
	strings_add(runtime->command, "-cp");
	strings_addf(runtime->command, "%s/" DEX_ARCHIVE, preparation->inside);
	return true;
}

static bool run_script(const Preparation *preparation, const char *script, const char *const *arguments, GError **error)
{
	g_autoptr(Strings) argv = strings_from(STRV("sh", "-c", script, preparation->runtime->directory));
	strings_add_all(argv, arguments);
	g_autofree char *said = target_capture(preparation->runtime->target, strings_strv(argv), error);
	return said != NULL;
}

static bool train(const Preparation *preparation, GError **error)
{
	g_autofree char *path = g_strdup_printf("-Xps-profile-path:%s/" PROFILE, preparation->inside);
	FOR_EACH(const Strings, arguments, preparation->setting->training) {
		Job *job = runtime_job(preparation->runtime, "the run for a profile",
				       STRV("-Xjitsaveprofilinginfo", "-Xps-min-save-period-ms:100", path),
				       strings_strv(arguments));
		// One that fails is reported when it is measured.
		job_set(job, JOB_ANY_STATUS, "");
		if (!target_run(preparation->runtime->target, job, NULL, error))
			return false;
	}
	return true;
}

// Android 14 refuses a dex file that can be written to.
static bool compile(const Preparation *preparation, const char *stamp, GError **error)
{
	Target *target = preparation->runtime->target;
	const char *isa = preparation->art->isa;
	progress_step("compiling for %s with the filter %s", isa, preparation->filter);
	g_autofree char *archive = target_path(target, preparation->setting->class_path->pdata[0]);
	bool profiled = g_str_has_suffix(preparation->filter, "-profile");
	g_autoptr(Strings) dex2oat = art_compiler_command(preparation->art, target, error);
	if (!dex2oat ||
	    !run_script(preparation,
			"cd \"$0\" && rm -rf " STAMP " oat dalvik-cache " DEX_ARCHIVE
			" && mkdir -p \"oat/$2\" \"dalvik-cache/$2\" && "
			"cp \"$1\" " DEX_ARCHIVE " && chmod 444 " DEX_ARCHIVE " && : >" PROFILE,
			STRV(archive, isa), error) ||
	    (profiled && !train(preparation, error)))
		return false;
	strings_addf(dex2oat, "--dex-file=%s/" DEX_ARCHIVE, preparation->inside);
	strings_addf(dex2oat, "--oat-file=%s/oat/%s/bench.odex", preparation->inside, isa);
	strings_addf(dex2oat, "--instruction-set=%s", isa);
	strings_addf(dex2oat, "--compiler-filter=%s", preparation->filter);
	strings_add_all(dex2oat, STRV("--generate-mini-debug-info", "--generate-build-id"));
	if (profiled)
		strings_addf(dex2oat, "--profile-file=%s/" PROFILE, preparation->inside);
	g_autofree char *command = shell_join(strings_strv(dex2oat));
	return target_run(target, job_new("dex2oat", command, strings_strv(dex2oat)), NULL, error) &&
	       run_script(preparation, "echo \"$1\" >\"$0/" STAMP "\"", STRV(stamp), error);
}

// The runtime interprets without a word when the odex has no code, and when it does not accept the odex.
static bool check_what_runs(const Preparation *preparation, GError **error)
{
	Target *target = preparation->runtime->target;
	g_autofree char *odex =
		g_strdup_printf("%s/oat/%s/bench.odex", preparation->runtime->directory, preparation->art->isa);
	g_autofree char *copy = g_build_filename(preparation->setting->directory, "pulled.odex", NULL);
	if (!target_pull(target, odex, copy, error))
		return false;
	g_autoptr(GBytes) bytes = file_read(copy, NULL);
	g_autofree char *filter = bytes ? oat_header_value(bytes, "compiler-filter") : NULL;
	if (!filter || !g_str_equal(filter, preparation->filter))
		return fail(error, REHONE_ERROR_FAILED,
			    "%s has the compiler filter %s, not %s, so other code would run than was asked for", odex,
			    filter ? filter : "(none)", preparation->filter);
	if (g_str_equal(preparation->filter, "verify"))
		return true;
	Job *job = runtime_job(preparation->runtime, "the runtime", NULL, STRV(OUR_RUNNER, "--mapped"));
	job_set(job, JOB_FORWARD, "");
	Run run;
	return target_run(target, job, &run, error) &&
	       (!strstr(run.output, "/libart") || strstr(run.output, "/bench.odex") ||
		fail(error, REHONE_ERROR_FAILED,
		     "the runtime does not load %s, and would interpret. Its dex2oat or its boot image is that of "
		     "another ART",
		     odex));
}

// It lies apart from the pushed files, so that compiled code outlasts a run.
static char *art_directory(const Target *target, const ArtChoice *choice, const RuntimeSetting *setting)
{
	const char *home = target_fact(target, FACT_HOME);
	if (choice->chroot)
		return g_strdup_printf("/data/local/tmp/rehone-art-%u", setting->side + 1);
	return g_strdup_printf("%s%sart-%u", target_is_remote(target) ? home : setting->directory,
			       target_is_remote(target) ? "" : "/", setting->side + 1);
}

static char *stamp_of(const Preparation *preparation, GError **error)
{
	g_autofree char *archive = file_sha256(preparation->setting->class_path->pdata[0], error);
	g_autoptr(Strings) parts = strings_copy(preparation->runtime->command);
	strings_add_all(parts, STRV(preparation->art->identity, preparation->art->isa, preparation->filter, archive));
	for (guint i = 0; g_str_has_suffix(preparation->filter, "-profile") && i < preparation->setting->training->len;
	     i++)
		strings_add_all(parts, strings_strv(preparation->setting->training->pdata[i]));
	g_autofree char *joined = strings_join(parts, "\n");
	return archive ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, joined, -1) : NULL;
}

static bool prepare_art(Runtime *runtime, const ArtChoice *choice, const RuntimeSetting *setting, bool *compiled,
			GError **error)
{
	g_autoptr(Art) art = art_find(runtime->target, choice, error);
	g_autofree char *inside = art_directory(runtime->target, choice, setting);
	runtime->directory = g_strconcat(choice->chroot ? choice->chroot : "", inside, NULL);
	Preparation preparation = { runtime, choice, setting, art, inside, art_filter(choice->compiler_mode) };
	g_autoptr(Strings) pushed = strings_from(STRV(setting->class_path->pdata[0], setting->sources->resources));
	g_autofree char *resources =
		setting->sources->resources ? target_path(runtime->target, setting->sources->resources) : g_strdup("");
	g_autofree char *stamp = art && write_art_command(&preparation, error) ? stamp_of(&preparation, error) : NULL;
	if (!stamp || !target_push(runtime->target, pushed, error) ||
	    !run_script(
		    &preparation,
		    "mkdir -p \"$0\" && cd \"$0\" && rm -rf resources && { [ -z \"$1\" ] || cp -RL \"$1\" resources; }",
		    STRV(resources), error))
		return false;
	if (run_script(&preparation, "[ \"$(cat \"$0/" STAMP "\")\" = \"$1\" ]", STRV(stamp), NULL) &&
	    check_what_runs(&preparation, NULL))
		return true;
	*compiled = true;
	return compile(&preparation, stamp, error) && check_what_runs(&preparation, error);
}

Runtime *runtime_prepare(Target *target, const ArtChoice *choice, const RuntimeSetting *setting, bool *compiled,
			 GError **error)
{
	g_autoptr(Runtime) runtime = g_new(Runtime, 1);
	*runtime = (Runtime){ .target = target, .is_art = runtime_is_art(target, choice), .command = strings_new() };
	bool prepared = runtime->is_art ? prepare_art(runtime, choice, setting, compiled, error)
					: prepare_jvm(runtime, choice, setting, error);
	return prepared ? g_steal_pointer(&runtime) : NULL;
}

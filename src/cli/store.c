#include "base/text.h"
#include "cli/settings.h"
#include "project/pointers.h"
#include "store/check.h"
#include "store/update.h"

static bool run_update(Call *call, GError **error)
{
	Settings settings = { 0 };
	UpdateOptions options = { 0 };
	const GOptionEntry entries[] = {
		OPTION_TEXT("from", 0, settings.from, "SOURCE",
			    "A zip, a directory or a URL, which may hold {build} and {benchmark}; the Build API by "
			    "default"),
		OPTION_TEXT("api-url", 0, settings.api_url, "URL", "The base URL of the Android Build API"),
		OPTION_TEXT("build-target", 0, settings.build_target, "NAME", "The build's target there"),
		OPTION_TEXT("invocation", 0, options.invocation, "ID", "Find the tests by their invocation"),
		OPTION_NET(settings),
		OPTION_TEXT("bug", 'b', options.bug, "BUG", "The bug for the commit message"),
		OPTION_FLAG("use-current-branch", 0, options.use_current_branch, "Do not start update-profiles-BUILD"),
		OPTION_FLAG("add-do-not-merge", 0, options.do_not_merge, "Put [DO NOT MERGE] in the subject"),
		OPTION_TEXT("profdata-suffix", 0, options.suffix, "SUFFIX", "Add this to the profile's name"),
		OPTION_TEXT("for", 0, options.compiler, "COMPILER",
			    "Write the version that this clang, rustc or NDK reads"),
		OPTION_NUMBER("indexed-version", 0, options.version, "Write this version, from 4 to 13"),
		OPTION_FLAG("force", 0, options.force,
			    "Commit although files are missing or bad, or the profile has shrunk"),
		OPTION_FLAG("skip-cleanup", 0, options.skip_cleanup, "Keep the downloads"),
		OPTION_FLAG("dry-run", 0, options.dry_run, "Download, merge and compare, but change nothing"),
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(Strings) operands = cli_parse(call, entries, error) ? cli_exact_operands(call, 2, error) : NULL;
	if (!operands || !cli_check_indexed_version(options.version, options.compiler, error))
		return false;
	options.build = operands->pdata[0];
	options.benchmark = operands->pdata[1];
	g_autoptr(Project) project = settings_project(&settings, error);
	return project && update_run(project, &options, call->report, error);
}

static bool run_publish(Call *call, GError **error)
{
	Settings settings = { 0 };
	PublishOptions options = { 0 };
	const GOptionEntry entries[] = {
		OPTION_BUCKET(settings),
		OPTION_PUBLISH(options),
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(Project) project = settings_parse(call, entries, &settings, error);
	return project && publish_run(project, &options, call->report, error);
}

static bool run_fetch(Call *call, GError **error)
{
	Settings settings = { 0 };
	const GOptionEntry entries[] = {
		OPTION_BUCKET(settings),
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(Project) project = settings_parse(call, entries, &settings, error);
	guint pointers = 0;
	g_autoptr(Strings) fetched = project ? pointers_fetch(project, &pointers, error) : NULL;
	if (!fetched)
		return false;
	if (pointers == 0)
		return fail(error, REHONE_ERROR_INPUT,
			    PROFILES_FOLDER "/ has no " POINTER_SUFFIX
					    " file, so there is nothing to fetch. Run this in the project's root, "
					    "after `rehone publish` with a bucket");
	json_object_update_new(call->report->json,
			       json_pack("{s:i, s:o}", "pointers", pointers, "fetched", json_from_strings(fetched)));
	report_line(call->report, "Fetched %u file%s; %u matched already.", fetched->len, text_plural(fetched->len),
		    pointers - fetched->len);
	return true;
}

static bool run_check(Call *call, GError **error)
{
	Settings settings = { 0 };
	gboolean strict = FALSE;
	const GOptionEntry entries[] = {
		OPTION_TEXT("threshold", 0, settings.threshold, "PERCENT",
			    "Fail if less of the counts or of the order fits; 90% by default"),
		OPTION_FLAG("strict", 0, strict,
			    "Also fail for another version of the compiler, or an order from another profile"),
		OPTION_BUILD_COMMANDS(settings),
		OPTION_LIST("binary", 0, settings.binaries, "FILE", "A binary to check; may repeat"),
		OPTION_BUCKET(settings),
		OPTION_TEXT("export-markdown", 0, call->markdown_path, "FILE",
			    "Write the findings as Markdown; - is standard output"),
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(Project) project = settings_parse(call, entries, &settings, error);
	return project && check_run(project, strict, call->report, error);
}

const Command command_pgo_update = {
	.name = "pgo update",
	.operands = "BUILD BENCHMARK|ALL",
	.summary = "Merge a build's raw profiles, replace the old profile and commit",
	.example = "rehone pgo update 7654321 hwui --from profiles.zip -b 1234",
	.run = run_update,
};

const Command command_publish = {
	.name = "publish",
	.summary = "Commit profiles/, or pointers to its files in a bucket",
	.example = "rehone publish --bucket s3://profiles/lua --push",
	.run = run_publish,
};

const Command command_fetch = {
	.name = "fetch",
	.summary = "Restore the files of profiles/ from their bucket",
	.example = "rehone fetch --bucket s3://profiles/lua",
	.run = run_fetch,
};

const Command command_check = {
	.name = "check",
	.summary = "Say whether profiles/ still fits today's sources",
	.example = "rehone check --threshold 95%",
	.run = run_check,
};

#include "builder/session.h"

#include "base/fields.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/tree.h"
#include "builder/shims.h"
#include "shim/session.h"

#define OUT_ALIAS "current"

Session *session_new(const Project *project, const Workspace *workspace, const char *name, bool in_place)
{
	Session *session = g_new0(Session, 1);
	g_autofree char *build = workspace_path(workspace, WORKSPACE_BUILDS, name);
	bool uses_out = project_uses_out(project);
	session->project = project;
	session->directory = g_build_filename(workspace->work, name, NULL);
	session->root = g_strdup(in_place || uses_out ? project->root : build);
	session->out = uses_out ? g_strdup(build) : NULL;
	session->products = g_strdup(uses_out ? build : session->root);
	session->profiles = g_build_filename(in_place ? project->root : session->directory, PROFILES_FOLDER, NULL);
	session->settings = strings_new();
	return session;
}

void session_free(Session *session)
{
	g_free(session->directory);
	g_free(session->root);
	g_free(session->out);
	g_free(session->products);
	g_free(session->profiles);
	g_free(session->shims);
	g_ptr_array_unref(session->settings);
	g_free(session);
}

static bool start_out(Session *session, const Workspace *workspace, GError **error)
{
	fields_add(session->settings, SETTING_OUT, session->out);
	fields_add(session->settings, SETTING_OUT_ALIAS, WORKSPACE_FOLDER "/" WORKSPACE_BUILDS "/" OUT_ALIAS);
	g_autofree char *alias = workspace_path(workspace, WORKSPACE_BUILDS, OUT_ALIAS);
	return directory_create(session->out, error) && file_symlink(path_name(session->out), alias, error);
}

bool session_start(Session *session, const Workspace *workspace, GError **error)
{
	g_autofree char *rehone = process_own_path();
	fields_add(session->settings, SETTING_REHONE, rehone);
	fields_add(session->settings, SETTING_ROOT, session->root);
	fields_add(session->settings, SETTING_PROFILES, session->profiles);
	g_autofree char *plans = g_build_filename(session->directory, SESSION_PLANS, NULL);
	g_autofree char *evidence = g_build_filename(session->directory, SESSION_EVIDENCE, NULL);
	g_autofree char *links = g_build_filename(session->directory, SESSION_LINKS, NULL);
	g_autofree char *settings = g_build_filename(session->directory, SESSION_SETTINGS, NULL);
	return (!session->out || start_out(session, workspace, error)) && tree_reset(plans, error) &&
	       directory_create(evidence, error) && directory_create(links, error) &&
	       fields_write(session->settings, settings, error) && (session->shims = shims_install(workspace, error));
}

G_GNUC_PRINTF(2, 3) static void set_variable(Job *job, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *setting = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	job_set(job, JOB_ENVIRONMENT, setting);
}

// PATH does not reach a compiler that is named with its directory. These do, for the commonest ways to name it.
static void add_launcher(Job *job, const char *launcher)
{
	set_variable(job, LAUNCHER_VARIABLE "=%s", launcher);
	set_variable(job, "RUSTC_WRAPPER=%s", launcher);
	static const char *const from_cmake[] = { "CMAKE_C_COMPILER_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER",
						  "CMAKE_C_LINKER_LAUNCHER", "CMAKE_CXX_LINKER_LAUNCHER" };
	for (size_t i = 0; i < G_N_ELEMENTS(from_cmake); i++)
		if (!g_getenv(from_cmake[i]))
			set_variable(job, "%s=%s", from_cmake[i], launcher);
	static const char *const compilers[] = { "CC", "CXX" };
	g_autofree char *quoted = shell_quote(launcher);
	for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
		const char *compiler = g_getenv(compilers[i]);
		if (compiler && memchr(compiler, '/', strcspn(compiler, " ")))
			set_variable(job, "%s=%s %s", compilers[i], quoted, compiler);
	}
}

static Job *under_the_shim(const Session *session, Job *job)
{
	job_set_directory(job, session->root);
	set_variable(job, SESSION_VARIABLE "=%s", session->directory);
	set_variable(job, "PATH=%s:%s", session->shims, g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin:/bin");
	// Our flags are not part of ccache's key.
	set_variable(job, "CCACHE_DISABLE=1");
	g_autofree char *launcher = g_build_filename(session->shims, SHIM_NAME, NULL);
	add_launcher(job, launcher);
	g_autofree char *library = session->project->intercepts ? process_find_companion(INTERCEPT_NAME, NULL) : NULL;
	const char *others = g_getenv("LD_PRELOAD");
	if (library)
		set_variable(job, "LD_PRELOAD=%s%s%s", others ? others : "", others ? ":" : "", library);
	return job;
}

// A command that spells out the project's path must work on the copy too.
static char *moved_to_root(const Session *session, const char *command)
{
	g_autofree char *escaped = g_regex_escape_string(session->project->root, -1);
	g_autofree char *pattern = g_strconcat("(?<![\\w.])", escaped, "(?![\\w.-]|/\\.\\.)", NULL);
	g_autoptr(GRegex) mention = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	return g_regex_replace_literal(mention, command, -1, 0, session->root, 0, NULL);
}

Job *session_shell_job(const Session *session, const char *what, const char *command)
{
	g_autofree char *out = session->out ? g_strconcat("OUT=", session->out, NULL) : NULL;
	g_autofree char *moved = moved_to_root(session, command);
	return under_the_shim(session, job_new_shell(what, moved, STRV(out)));
}

Job *session_job(const Session *session, const char *what, const char *const *argv)
{
	g_autofree char *command = shell_join(argv);
	Job *job = under_the_shim(session, job_new(what, command, argv));
	if (session->out)
		set_variable(job, "OUT=%s", session->out);
	return job;
}

char *session_locate(const Session *session, const char *path)
{
	g_autofree char *out = g_strconcat("OUT=", session->products, NULL);
	const char *relative = path_below(path, session->project->root);
	g_autofree char *expanded = shell_expand(relative ? relative : path, STRV(out));
	return g_canonicalize_filename(expanded, session->root);
}

Manifest *session_load_manifest(const Strings *settings, const char *toolchain, char **folder, GError **error)
{
	*folder = g_build_filename(fields_get(settings, SETTING_PROFILES), toolchain, NULL);
	g_autofree char *path = g_build_filename(*folder, MANIFEST_FILE, NULL);
	return file_exists(path) ? manifest_load(*folder, false, error) : manifest_new(toolchain);
}

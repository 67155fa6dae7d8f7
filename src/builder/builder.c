#include "builder/builder.h"

#include "base/text.h"
#include "base/tree.h"
#include "builder/copy.h"
#include "elf/binary.h"

static bool start(const Builder *builder, Session *session, const Manifest *recipe, GError **error)
{
	g_autofree char *folder = recipe ? g_build_filename(session->profiles, recipe->toolchain, NULL) : NULL;
	fields_add(session->settings, SETTING_KEEP_LINKS, "");
	return tree_reset(session->directory, error) && tree_remove(session->products, error) &&
	       (!recipe || manifest_save(recipe, folder, error)) && session_start(session, builder->workspace, error);
}

static bool run_logged(const Builder *builder, const Session *session, Job *job, const char *log_name, GError **error)
{
	g_autofree char *log = g_build_filename(session->directory, log_name, NULL);
	job_set(job, JOB_STDOUT, log);
	job_set(job, JOB_STDERR, log);
	if (!g_getenv("SOURCE_DATE_EPOCH"))
		job_set_number(job, JOB_ENVIRONMENT "=SOURCE_DATE_EPOCH", (guint64)builder->epoch);
	return target_run(builder->target, job, NULL, error);
}

// These steps may fail: `make distclean` does in a fresh tree. If it matters, the build fails next.
static bool prepare_copy(const Builder *builder, const Session *session, GError **error)
{
	g_autoptr(GPtrArray) commands = copy_sources(builder->project, session->root, error);
	if (!commands)
		return false;
	FOR_EACH(const Strings, command, commands)
		run_logged(builder, session, session_job(session, "configuring", strings_strv(command)),
			   "configure.log", NULL);
	if (builder->project->clean)
		run_logged(builder, session, session_shell_job(session, "cleaning", builder->project->clean),
			   "clean.log", NULL);
	return true;
}

Build *builder_build(const Builder *builder, Session *session, const Manifest *recipe, GError **error)
{
	bool built = start(builder, session, recipe, error) &&
		     (session->out || prepare_copy(builder, session, error)) &&
		     run_logged(builder, session, session_shell_job(session, "the build", builder->project->build),
				"build.log", error);
	return built ? build_collect(session, error) : NULL;
}

bool builder_run(const Builder *builder, Session *session, const Build *build, const char *what, const char *command,
		 const char *log_name, GError **error)
{
	g_clear_pointer(&session->shims, g_free);
	if (!session_start(session, builder->workspace, error))
		return false;
	Job *job = session_shell_job(session, what, command);
	job_set(job, JOB_ENVIRONMENT "=BIN", build->run);
	return run_logged(builder, session, job, log_name, error);
}

// Whether the build did nothing to the file after linking it, such as copying or stripping.
static bool is_as_linked(const Artifact *artifact)
{
	g_autofree char *path = path_resolve(artifact->path);
	g_autofree char *output = path_resolve(fields_get(artifact->link, RECORD_OUTPUT));
	struct stat status;
	return g_strcmp0(path, output) == 0 && stat(path, &status) == 0 && fields_get(artifact->link, RECORD_FILES) &&
	       status.st_size == g_ascii_strtoll(fields_get(artifact->link, RECORD_SIZE), NULL, 10);
}

static bool refers_to(const char *path, const char *directory)
{
	g_autoptr(Binary) binary = binary_open(path, NULL);
	return !binary || binary_holds_text(binary, directory);
}

static bool stands_alone(const Build *build, const char *base_directory)
{
	FOR_EACH(const Artifact, artifact, build->artifacts)
		if (refers_to(artifact->path, base_directory))
			return false;
	return !refers_to(build->run, base_directory);
}

static Strings *moved(const Strings *texts, const Session *from, const Session *to)
{
	Strings *result = strings_new();
	FOR_EACH_STRING(text, texts)
		g_ptr_array_add(result, text_replace(text, from->products, to->products));
	return result;
}

static bool copy_build(const Session *base, const Session *session, GError **error)
{
	g_autofree char *from = g_build_filename(base->directory, SESSION_JOURNAL, NULL);
	g_autofree char *to = g_build_filename(session->directory, SESSION_JOURNAL, NULL);
	g_autoptr(Strings) fields = fields_read(from, error);
	g_autoptr(Strings) journal = fields ? moved(fields, base, session) : NULL;
	return journal && fields_write(journal, to, error) && tree_copy(base->products, session->products, error);
}

static bool link_again(const Builder *builder, const Session *session, const Session *base, const Artifact *artifact,
		       GError **error)
{
	g_autoptr(Strings) record = moved(artifact->link, base, session);
	g_autoptr(Strings) argv = fields_get_all(record, RECORD_USER_ARGUMENT);
	g_ptr_array_insert(argv, 0, g_build_filename(session->shims, SHIM_NAME, NULL));
	Job *job = session_job(session, "the link", strings_strv(argv));
	job_set_directory(job, fields_get(record, RECORD_DIRECTORY));
	return run_logged(builder, session, job, "build.log", error);
}

Build *builder_relink(const Builder *builder, Session *session, const Manifest *recipe, const Session *base_session,
		      const Build *base, GError **error)
{
	bool possible = true;
	for (guint i = 0; i < base->binary_count; i++)
		possible &= is_as_linked(build_binary(base, i));
	strings_addf(session->settings, SETTING_FIRST_LINKS "=%s/" SESSION_LINKS, base_session->directory);
	if (possible && !(start(builder, session, recipe, error) && copy_build(base_session, session, error)))
		return NULL;
	// A link fails if the build has deleted one of its inputs, such as a response file.
	for (guint i = 0; possible && i < base->binary_count; i++)
		possible = link_again(builder, session, base_session, build_binary(base, i), NULL);
	g_autoptr(Build) build = possible ? build_collect(session, NULL) : NULL;
	if (build && stands_alone(build, base_session->products))
		return g_steal_pointer(&build);
	fail(error, REHONE_ERROR_CHECK, "its links cannot be run alone");
	return NULL;
}

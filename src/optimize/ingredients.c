#include "optimize/ingredients.h"

#include "base/shell.h"
#include "base/text.h"
#include "base/tree.h"
#include "optimize/guard.h"
#include "project/profiles.h"
#include "target/needs.h"

// These differ between two runs from one shell, or between two shells, and no build goes by them.
#define FLEETING_VARIABLES                                                                                             \
	"^(_|OLDPWD|PWD|SHLVL|COLUMNS|LINES|NO_COLOR|WINDOWID|(TERM|SSH_|TMUX|XDG_SESSION|DBUS_)\\w*)="

typedef struct {
	GChecksum *sum;
	const char *root; // Of the project.
	const json_t *ignored; // An object with a key for each path, or NULL.
} Walk;

static void add_text(GChecksum *sum, const char *text)
{
	g_checksum_update(sum, (const guchar *)(text ? text : ""), (gssize)strlen(text ? text : "") + 1);
}

static void add_status(GChecksum *sum, const struct stat *status)
{
	const gint64 numbers[] = { status->st_size, (gint64)status->st_ino, status->st_mode,
				   time_in_microseconds(status->st_mtim), time_in_microseconds(status->st_ctim) };
	g_checksum_update(sum, (const guchar *)numbers, sizeof numbers);
}

static void add_path(const Walk *walk, const char *path);

static bool add_entry(TreeEntry *entry, void *context, GError **error G_GNUC_UNUSED)
{
	const Walk *walk = context;
	entry->prune = workspace_ignores(entry->name) || json_object_get(walk->ignored, entry->path);
	if (entry->prune || S_ISDIR(entry->status.st_mode) ||
	    (walk->ignored && g_str_has_prefix(entry->relative, PROFILES_FOLDER "/") &&
	     profiles_is_ours(entry->relative + strlen(PROFILES_FOLDER))))
		return true;
	add_text(walk->sum, entry->relative);
	add_status(walk->sum, &entry->status);
	// Links are followed from the project's tree only, so a circle of them ends.
	g_autofree char *destination =
		walk->ignored && S_ISLNK(entry->status.st_mode) ? path_resolve(entry->path) : NULL;
	if (destination && !path_below(destination, walk->root))
		add_path(&(Walk){ walk->sum, walk->root, NULL }, destination);
	return true;
}

static void add_path(const Walk *walk, const char *path)
{
	struct stat status;
	g_autofree char *as_directory = g_strconcat(path, "/", NULL);
	if (stat(path, &status) != 0)
		return;
	if (S_ISREG(status.st_mode))
		add_status(walk->sum, &status);
	else if (S_ISDIR(status.st_mode) && !path_is_system_file(as_directory) && strchr(path + 1, '/') &&
		 !path_below(walk->root, path))
		tree_walk(path, add_entry, (void *)walk, NULL);
}

static char *signature_of(const char *path, const char *root)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
	add_path(&(Walk){ sum, root, NULL }, path);
	return g_strdup(g_checksum_get_string(sum));
}

static void add_settings(GChecksum *sum, const Project *project)
{
	g_auto(GStrv) environment = g_get_environ();
	g_autoptr(Strings) parts = strings_from((const char *const *)environment);
	g_autoptr(GRegex) fleeting = g_regex_new(FLEETING_VARIABLES, G_REGEX_RAW, 0, NULL);
	strings_sort(parts);
	strings_add_all(parts, strings_strv(project->binaries));
	FOR_EACH_STRING(part, parts)
		if (!g_regex_match(fleeting, part, 0, NULL))
			add_text(sum, part);
	const char *const texts[] = { project->root, project->build, project->clean, project->run };
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		add_text(sum, texts[i]);
	add_path(&(Walk){ sum, project->root, NULL }, "/proc/self/exe");
}

json_t *ingredients_read(const Project *project, const json_t *before)
{
	// Our own output may go to a file in the tree. The settings in rehone.yml count by their values.
	json_t *ignored = json_object();
	json_object_update(ignored, json_object_get(before, "ignored"));
	g_autoptr(Strings) ours = guard_files_we_write();
	strings_add_all(ours, STRV(PROJECT_FILE, project->json_path));
	FOR_EACH_STRING(name, ours) {
		g_autofree char *path = g_canonicalize_filename(name, project->root);
		if (name[0] && path_below(path, project->root) && !g_file_test(path, G_FILE_TEST_IS_DIR))
			json_object_set_new(ignored, path, json_true());
	}
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	add_settings(sum, project);
	gint64 now_us = g_get_real_time();
	tree_walk(project->root, add_entry, &(Walk){ sum, project->root, ignored }, NULL);
	return json_pack("{s:s, s:o, s:I, s:o, s:{}}", "tree", g_checksum_get_string(sum), "root",
			 json_text(project->root), "time", (json_int_t)now_us, "ignored", ignored, "outside");
}

bool ingredients_match(json_t *state, const json_t *before)
{
	if (!json_equal(json_object_get(state, "tree"), json_object_get(before, "tree")))
		return false;
	const char *escaped;
	json_t *stored;
	json_object_foreach(json_object_get(before, "outside"), escaped, stored) {
		g_autofree char *path = g_uri_unescape_string(escaped, NULL);
		g_autofree char *signature = path ? signature_of(path, json_get_text(state, "root")) : NULL;
		if (g_strcmp0(signature, json_string_value(stored)) != 0)
			return false;
	}
	json_object_update(json_object_get(state, "outside"), json_object_get(before, "outside"));
	return true;
}

// One that has changed since this run began gets a signature that nothing matches.
static void add_outside(json_t *state, const Project *project, const char *name)
{
	g_autofree char *path = g_canonicalize_filename(name, project->root);
	g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
	json_t *outside = json_object_get(state, "outside");
	if (path_below(path, project->root) || strstr(path, "/" WORKSPACE_FOLDER "/") || path_below(path, "/proc") ||
	    path_below(path, "/sys") || json_object_get(outside, escaped))
		return;
	struct stat status;
	bool recent = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
		      time_in_microseconds(status.st_ctim) > json_integer_value(json_object_get(state, "time"));
	g_autofree char *signature = recent ? g_strdup("") : signature_of(path, project->root);
	json_object_set_new(outside, escaped, json_string(signature));
}

static void add_word(json_t *state, const Project *project, const char *word)
{
	g_autofree char *program = strchr(word, '/') || !*word ? NULL : g_find_program_in_path(word);
	if (program || strchr(word, '/'))
		add_outside(state, project, program ? program : word);
}

static void add_command(json_t *state, const Project *project, const char *command)
{
	g_auto(GStrv) environment = g_get_environ();
	g_autofree char *expanded = shell_expand(command ? command : "", (const char *const *)environment);
	g_auto(GStrv) pieces = g_strsplit_set(expanded, " \t\n'\";|&<>()=,:", -1);
	g_auto(GStrv) words = NULL;
	g_shell_parse_argv(expanded, NULL, &words, NULL);
	for (char **piece = pieces; *piece; piece++)
		add_word(state, project, *piece);
	for (char **word = words; word && *word; word++)
		add_word(state, project, *word);
}

void ingredients_add_commands(json_t *state, const Project *project)
{
	g_autoptr(Strings) texts = project_describe_runs(project);
	strings_add_all(texts, STRV(project->build, project->clean));
	FOR_EACH_STRING(text, texts)
		add_command(state, project, text);
}

// A crate's other files lie beside its root.
static void add_compile(json_t *state, const Project *project, const Strings *compile)
{
	const char *source = fields_get(compile, RECORD_SOURCE);
	g_autofree char *directory = g_path_get_dirname(source);
	add_outside(state, project, g_str_has_suffix(source, ".rs") ? directory : source);
	g_autofree char *headers =
		fields_get(compile, RECORD_EVIDENCE) ? text_read(fields_get(compile, RECORD_EVIDENCE), NULL) : NULL;
	char *rest = headers;
	for (const char *line; rest && (line = text_next_line(&rest));)
		add_outside(state, project, line);
}

void ingredients_add_build(json_t *state, const Project *project, const Build *build)
{
	// Whatever a package brings, such as a compiler's own parts or a library that -l finds.
	add_outside(state, project, "/var/lib/dpkg/status");
	add_outside(state, project, "/etc/ld.so.cache");
	FOR_EACH(const Strings, compile, build->journal->compiles)
		add_compile(state, project, compile);
	FOR_EACH(const Strings, link, build->journal->links) {
		g_autoptr(Strings) paths = fields_get_all(link, RECORD_INPUT);
		strings_add_all(paths, STRV(fields_get(link, RECORD_USER_ARGUMENT), fields_get(link, RECORD_RUSTC)));
		FOR_EACH_STRING(path, paths)
			add_outside(state, project, path);
	}
}

#include "project/init.h"

#include "base/files.h"
#include "base/text.h"
#include "project/project.h"

typedef struct {
	const char *mark; // The file by which it is known.
	const char *name;
	const char *build;
	const char *directory; // Of its programs; NULL for that of the file which names them.
	const char *files; // Where they are named, by the first group of `pattern`.
	const char *pattern;
} BuildSystem;

#define AUTOMAKE_PROGRAMS "Makefile.am src/Makefile.am Makefile.in", "^s?bin_PROGRAMS\\s*\\+?=\\s*([\\w./+-]+)"
#define MAKE_PROGRAMS                                                                                                  \
	"Makefile GNUmakefile makefile src/Makefile", "^(?|(?:PROG(?:RAM)?|TARGET|BIN(?:ARY)?|EXE(?:CUTABLE)?)\\s*[:?" \
						      "]?=\\s*([\\w./+-]+)\\s*$|([\\w/+-]+)\\s*:.*\\n\\t.*-o\\s)"

// A project that has several is taken for the first.
static const BuildSystem systems[] = {
	{ "Cargo.toml", "Cargo", "cargo build --release", "target/release/", "Cargo.toml",
	  "(?s)\\A(?:.*?\\[\\[bin\\]\\]|.*?\\[package\\]).*?^name\\s*=\\s*\"([^\"]+)\"" },
	{ "meson.build", "Meson", "meson setup $OUT --buildtype=release && meson compile -C $OUT", NULL,
	  "meson.build src/meson.build", "executable\\(\\s*'([^']+)'" },
	{ "CMakeLists.txt", "CMake", "cmake -B $OUT -DCMAKE_BUILD_TYPE=Release && cmake --build $OUT -j $(nproc)", NULL,
	  "CMakeLists.txt src/CMakeLists.txt", "(?i)add_executable\\(\\s*([\\w.+-]+)" },
	{ ".gn", "gn", "gn gen $OUT --args=is_debug=false && ninja -C $OUT", "$OUT/", "BUILD.gn",
	  "executable\\(\"([^\"]+)\"" },
	{ "configure", "autotools", "./configure && make -j $(nproc)", NULL, AUTOMAKE_PROGRAMS },
	{ "configure.ac", "autotools", "autoreconf -i && ./configure && make -j $(nproc)", NULL, AUTOMAKE_PROGRAMS },
	{ "Makefile", "Make", "make -j $(nproc)", NULL, MAKE_PROGRAMS },
	{ "GNUmakefile", "Make", "make -j $(nproc)", NULL, MAKE_PROGRAMS },
	{ "makefile", "Make", "make -j $(nproc)", NULL, MAKE_PROGRAMS },
};

static char *guess_binary(const BuildSystem *system)
{
	g_autoptr(GRegex) pattern = g_regex_new(system->pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_auto(GStrv) files = g_strsplit(system->files, " ", -1);
	for (char **file = files; *file; file++) {
		g_autofree char *text = text_read(*file, NULL);
		g_autoptr(GMatchInfo) match = NULL;
		if (!text || !g_regex_match(pattern, text, 0, &match))
			continue;
		g_autofree char *name = g_match_info_fetch(match, 1);
		g_autofree char *beside = g_strdup_printf("%s%.*s", strstr(system->build, "$OUT") ? "$OUT/" : "",
							  (int)(path_name(*file) - *file), *file);
		return g_strconcat(system->directory ? system->directory : beside, name, NULL);
	}
	return NULL;
}

bool init_write(Report *report, GError **error)
{
	if (file_exists(PROJECT_FILE))
		return fail(error, REHONE_ERROR_INPUT,
			    "there is a " PROJECT_FILE " already. Edit it, or remove it first");
	const BuildSystem *system = systems;
	while (system < systems + G_N_ELEMENTS(systems) && !file_exists(system->mark))
		system++;
	bool known = system < systems + G_N_ELEMENTS(systems);
	g_autofree char *binary = known ? guess_binary(system) : NULL;
	g_autofree char *text = g_strdup_printf(
		"# Settings for `rehone optimize`. Its options override them.\n"
		"# The shell command that builds. It runs in a copy of the sources, unless it uses the directory "
		"$OUT.\n"
		"build: %s\n"
		"# The program or shared library to optimise, or a list of them.\n"
		"binary: %s\n"
		"# Typical work to learn from, a second or less each. $BIN is the program. Give several kinds.\n"
		"train:\n"
		"  # - $BIN typical-input\n"
		"# Other work, to prove the gain on. It is never trained on.\n"
		"test:\n"
		"  # - $BIN other-input\n"
		"# check: make check    # the project's own tests, for the winner\n"
		"# goal: speed          # or startup, or memory\n"
		"# budget: 30m\n",
		known ? system->build : "", binary ? binary : "");
	if (!file_write_text(PROJECT_FILE, text, error))
		return false;
	json_object_update_new(
		report->json, json_pack("{s:o, s:o, s:o}", "build_system", json_text(known ? system->name : NULL),
					"build", json_text(known ? system->build : NULL), "binary", json_text(binary)));
	report_line(report, "Wrote " PROJECT_FILE " for %s. %s, and then run `rehone optimize`.",
		    known ? system->name : "a build system that rehone does not know",
		    binary  ? "Check its binary, add workloads"
		    : known ? "Fill in the binary and the workloads"
			    : "Fill in the build, the binary and the workloads");
	return true;
}

#include "shim/rust.h"

#include "shim/evidence.h"
#include "shim/records.h"
#include "shim/session.h"
#include "shim/tools.h"

#include <stdlib.h>
#include <string.h>

// For the link that rustc starts:
#define RUSTC_VARIABLE "REHONE_RUSTC"
#define TARGET_VARIABLE "REHONE_RUSTC_TARGET"
#define LTO_VARIABLE "REHONE_RUSTC_LTO"

typedef struct {
	Arguments arguments;
	const char *name;
	const char *directory;
	const char *suffix;
	bool is_question;
	bool is_library; // Of a kind that LTO cannot make.
	bool is_macro;
} Crate;

// An @FILE has an argument on each line.
static List expand(const List *given)
{
	List words = { 0 };
	for (size_t i = 0; i < given->count; i++) {
		char *rest = given->items[i][0] == '@' ? read_file(given->items[i] + 1, NULL) : NULL;
		if (!rest)
			list_add(&words, given->items[i]);
		while (rest && *rest)
			list_add(&words, strsep(&rest, "\n"));
	}
	return words;
}

// Spells "-C a" as "-Ca", and "--a b" as "--a=b" for the options that we read.
static List join_values(const List *given)
{
	static const char *const read[] = { "--crate-name", "--crate-type", "--out-dir", "--target", NULL };
	List words = { 0 };
	for (size_t i = 0; i < given->count; i++) {
		const char *word = given->items[i];
		bool joins =
			i + 1 < given->count && (equals(word, "-C") || equals(word, "-o") || is_one_of(word, read));
		list_add(&words, joins ? format("%s%s%s", word, word[1] == '-' ? "=" : "", given->items[++i]) : word);
	}
	return words;
}

static bool turns_lto_on(const char *word)
{
	return equals(word, "-Clto") ||
	       (after(word, "-Clto=") &&
		!is_one_of(after(word, "-Clto="), (const char *const[]){ "off", "no", "n", "false", NULL }));
}

static void note_word(Crate *crate, const char *word)
{
	Arguments *arguments = &crate->arguments;
	const char *type = after(word, "--crate-type=");
	if (word[0] != '-' && ends_with(word, ".rs"))
		list_add(&arguments->sources, word);
	else if (after(word, "--target="))
		list_add(&arguments->target_flags, word);
	else if (after(word, "--crate-name="))
		crate->name = after(word, "--crate-name=");
	else if (after(word, "--out-dir="))
		crate->directory = after(word, "--out-dir=");
	else if (after(word, "-Cextra-filename="))
		crate->suffix = after(word, "-Cextra-filename=");
	else if (equals(word, "-O") || after(word, "-Copt-level="))
		arguments->level = ends_with(word, "=0") ? NULL : word;
	arguments->lto |= turns_lto_on(word);
	crate->is_question |= after(word, "--print") != NULL;
	crate->is_macro |= type && equals(type, "proc-macro");
	crate->is_library |= type && !is_one_of(type, (const char *const[]){ "bin", "cdylib", "staticlib", NULL });
}

// Cargo does not optimise what only runs during the build. With our flags, that would write profiles of its own.
static bool is_shipped(const Crate *crate)
{
	return !crate->is_macro && !after(crate->name, "build_script_") &&
	       (crate->arguments.level || !crate->is_library);
}

static List command_with_flags(const char *rustc, Crate *crate, const Plan *plan)
{
	bool lto = false;
	for (size_t i = 0; i < plan->compile_flags.count; i++)
		lto |= turns_lto_on(plan->compile_flags.items[i]);
	List argv = { 0 };
	list_add(&argv, rustc);
	const List *words = &crate->arguments.words;
	for (size_t i = 0; i < words->count; i++)
		if (!lto || !equals(words->items[i], "-Cembed-bitcode=no"))
			list_add(&argv, words->items[i]);
	for (size_t i = 0; i < plan->compile_flags.count; i++)
		if (!crate->is_library || !turns_lto_on(plan->compile_flags.items[i]))
			list_add(&argv, plan->compile_flags.items[i]);
	crate->arguments.lto |= lto;
	return argv;
}

void rust_compile(const Session *session, const char *rustc, const List *words)
{
	List expanded = expand(words);
	Crate crate = { .arguments = { .action = ACTION_OTHER, .words = join_values(&expanded) },
			.name = "",
			.directory = ".",
			.suffix = "" };
	for (size_t i = 0; i < crate.arguments.words.count; i++)
		note_word(&crate, crate.arguments.words.items[i]);
	List argv = tools_command(rustc, words);
	if (crate.is_question || crate.arguments.sources.count == 0)
		tools_exec(&argv);

	Plan plan = plan_load(session, rustc, &crate.arguments.target_flags);
	crate.arguments.output =
		format("%s/%s%s", crate.directory,
		       *crate.name ? crate.name : base_name(crate.arguments.sources.items[0]), crate.suffix);
	if (is_shipped(&crate)) {
		argv = command_with_flags(rustc, &crate, &plan);
		setenv(RUSTC_VARIABLE, rustc, 1);
		setenv(TARGET_VARIABLE, crate.arguments.target_flags.count ? crate.arguments.target_flags.items[0] : "",
		       1);
		setenv(LTO_VARIABLE, crate.arguments.lto ? "1" : "", 1);
	} else {
		tools_leave_session();
		plan.evidence = NULL;
	}
	Evidence evidence = evidence_request(&plan, &argv);
	record_compile(session, &plan, &crate.arguments, evidence_run(session, &evidence, &argv));
}

bool rust_plan_for_link(const Session *session, Plan *plan)
{
	const char *rustc = getenv(RUSTC_VARIABLE);
	const char *target = getenv(TARGET_VARIABLE);
	const char *lto = getenv(LTO_VARIABLE);
	if (!rustc || !target || !lto)
		return false;
	List target_flags = { 0 };
	if (*target)
		list_add(&target_flags, target);
	*plan = plan_load(session, rustc, &target_flags);
	plan->rustc = tools_command(rustc, &target_flags);
	plan->rustc_did_lto = *lto;
	return true;
}

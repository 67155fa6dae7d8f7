#include "shim/evidence.h"

#include "shim/gcc_paths.h"
#include "shim/session.h"
#include "shim/tools.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void evidence_add_flags(const Plan *plan, List *argv)
{
	if (equals(plan->evidence, EVIDENCE_GCC)) {
		list_add(argv, "-ftest-coverage");
	} else {
		list_add(argv, "-mllvm");
		list_add(argv, "-pgo-view-raw-counts=text");
	}
}

static int collect_from_gcc(const Session *session, const Arguments *arguments, const List *argv, FILE *evidence)
{
	int status = tools_run(argv, STDERR_FILENO);
	for (size_t i = 0; i < arguments->sources.count; i++) {
		const char *auxiliary_name = gcc_auxiliary_name(session, arguments, arguments->sources.items[i]);
		const char *notes_path = format("%s.gcno", auxiliary_name);
		size_t size;
		char *notes = read_file(notes_path, &size);
		if (notes) {
			field_write(evidence, gcc_profile_name(session, auxiliary_name), format("%zu", size));
			fwrite(notes, 1, size, evidence);
			unlink(notes_path);
		}
		free(notes);
	}
	return status;
}

static bool is_clang_dump(const char *line)
{
	return after(line, "pgo-view-raw-counts: ") || after(line, "  Number of Basic Blocks: ") ||
	       after(line, "  BB: ") || after(line, "  Number of Edges: ") || after(line, "  Edge ");
}

static int collect_from_clang(const List *argv, FILE *evidence)
{
	int errors = memfd_create("errors", MFD_CLOEXEC);
	FILE *said = fdopen(errors, "r");
	if (!said)
		die("cannot keep the compiler's messages");
	int status = tools_run(argv, errors);
	rewind(said);
	char *line = NULL;
	for (size_t capacity = 0; getline(&line, &capacity, said) > 0;) {
		if (after(line, "Dump Function "))
			fputs(after(line, "Dump Function "), evidence);
		else if (!is_clang_dump(line))
			fputs(line, stderr);
	}
	free(line);
	fclose(said);
	return status;
}

int evidence_collect(const Session *session, const Plan *plan, const Arguments *arguments, const List *argv,
		     const char **path)
{
	char *name = format("%s/" SESSION_EVIDENCE "/XXXXXX", session->directory);
	FILE *evidence = fdopen(mkostemp(name, O_CLOEXEC), "w");
	if (!evidence)
		die("cannot write %s", name);
	int status = equals(plan->evidence, EVIDENCE_GCC) ? collect_from_gcc(session, arguments, argv, evidence)
							  : collect_from_clang(argv, evidence);
	if (ferror(evidence) || fclose(evidence) != 0)
		die("cannot write %s", name);
	*path = name;
	return status;
}

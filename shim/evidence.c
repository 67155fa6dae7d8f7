#include "shim/evidence.h"

#include "shim/session.h"
#include "shim/tools.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

Evidence evidence_request(const Plan *plan, List *argv)
{
	if (equals(plan->evidence, EVIDENCE_CLANG)) {
		// It comes on standard error, a few bytes at a time, which a file takes faster than a pipe.
		int errors = memfd_create("errors", MFD_CLOEXEC);
		list_add(argv, "-mllvm");
		list_add(argv, "-pgo-view-raw-counts=text");
		return (Evidence){ .read_end = errors, .write_end = errors };
	}
	// Each source of a command would start a file anew.
	int ends[2];
	if (pipe(ends) != 0)
		die("cannot make a pipe");
	list_add(argv, format("-fdump-ipa-profile=/dev/fd/%d", ends[1]));
	return (Evidence){ .gcc = true, .read_end = ends[0], .write_end = ends[1] };
}

static void read_gcc_dump(FILE *dump, FILE *kept)
{
	char *function = NULL;
	uint64_t total = 0;
	char *line = NULL;
	for (size_t capacity = 0; getline(&line, &capacity, dump) > 0;) {
		if (after(line, ";; Function ") && strrchr(line, '(')) {
			free(function);
			function = format("%s", strrchr(line, '('));
			total = 0;
		} else if (after(line, "Read edge from ") && strrchr(line, ':')) {
			total += strtoull(strrchr(line, ':') + 1, NULL, 10);
		} else if (ends_with(line, " edge counts read\n") && function && total > 0) {
			fprintf(kept, "%" PRIu64 " %s", total, function);
		}
	}
	free(line);
	free(function);
}

static bool is_clang_dump(const char *line)
{
	return after(line, "pgo-view-raw-counts: ") || after(line, "  Number of Basic Blocks: ") ||
	       after(line, "  BB: ") || after(line, "  Number of Edges: ") || after(line, "  Edge ");
}

static void read_clang_errors(FILE *errors, FILE *kept)
{
	char *line = NULL;
	for (size_t capacity = 0; getline(&line, &capacity, errors) > 0;) {
		if (after(line, "Dump Function "))
			fputs(after(line, "Dump Function "), kept);
		else if (!is_clang_dump(line))
			fputs(line, stderr);
	}
	free(line);
}

int evidence_collect(const Session *session, const Evidence *evidence, const List *argv, const char **path)
{
	char *name = format("%s/" SESSION_EVIDENCE "/XXXXXX", session->directory);
	FILE *kept = fdopen(mkostemp(name, O_CLOEXEC), "w");
	FILE *said = fdopen(evidence->read_end, "r");
	if (!kept || !said)
		die("cannot write %s", name);

	pid_t compiler = tools_start(argv, evidence->gcc ? STDERR_FILENO : evidence->write_end);
	if (evidence->gcc) {
		close(evidence->write_end);
		read_gcc_dump(said, kept);
	}
	int status = tools_wait(compiler);
	if (!evidence->gcc && fseek(said, 0, SEEK_SET) == 0)
		read_clang_errors(said, kept);
	fclose(said);
	if (ferror(kept) || fclose(kept) != 0)
		die("cannot write %s", name);
	*path = name;
	return status;
}

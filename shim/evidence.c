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
	if (!plan->evidence)
		return (Evidence){ 0 };
	if (!equals(plan->evidence, EVIDENCE_GCC)) {
		// It comes on standard error, a few bytes at a time, which a file takes faster than a pipe.
		int errors = memfd_create("errors", MFD_CLOEXEC);
		if (equals(plan->evidence, EVIDENCE_CLANG))
			list_add(argv, "-mllvm");
		list_add(argv, equals(plan->evidence, EVIDENCE_HEADERS)
				       ? "-H"
				       : format("%s-pgo-view-raw-counts=text",
						equals(plan->evidence, EVIDENCE_RUST) ? "-Cllvm-args=" : ""));
		return (Evidence){ plan->evidence, errors, errors };
	}
	// Each source of a command would start a file anew.
	int ends[2];
	if (pipe(ends) != 0)
		die("cannot make a pipe");
	list_add(argv, format("-fdump-ipa-profile=/dev/fd/%d", ends[1]));
	return (Evidence){ plan->evidence, ends[0], ends[1] };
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

// Each has a dot for each level of nesting. GCC then lists those that have no guard, under a line in the user's
// language.
static void read_headers(const Session *session, FILE *errors, FILE *kept)
{
	char *line = NULL;
	char *held = NULL;
	for (size_t capacity = 0; getline(&line, &capacity, errors) > 0;) {
		line[strcspn(line, "\n")] = '\0';
		size_t depth = strspn(line, ".!x");
		bool nested = depth > 0 && line[depth] == ' ' && access(line + depth + 1, F_OK) == 0;
		bool listed = !nested && access(line, F_OK) == 0;
		if (nested)
			fprintf(kept, "%s\n", path_absolute(session, line + depth + 1));
		if (held && !listed)
			fprintf(stderr, "%s\n", held);
		free(held);
		held = nested || listed ? NULL : format("%s", line);
	}
	if (held)
		fprintf(stderr, "%s\n", held);
	free(held);
	free(line);
}

const char *evidence_run(const Session *session, const Evidence *evidence, const List *argv)
{
	if (!evidence->kind) {
		tools_exit_if_failed(tools_wait(tools_start(argv, STDERR_FILENO)));
		return NULL;
	}
	char *name = format("%s/" SESSION_EVIDENCE "/XXXXXX", session->directory);
	FILE *kept = fdopen(mkostemp(name, O_CLOEXEC), "w");
	FILE *said = fdopen(evidence->read_end, "r");
	if (!kept || !said)
		die("cannot write %s", name);

	bool piped = equals(evidence->kind, EVIDENCE_GCC);
	pid_t compiler = tools_start(argv, piped ? STDERR_FILENO : evidence->write_end);
	if (piped) {
		close(evidence->write_end);
		read_gcc_dump(said, kept);
	}
	int status = tools_wait(compiler);
	bool rewound = !piped && fseek(said, 0, SEEK_SET) == 0;
	if (rewound && equals(evidence->kind, EVIDENCE_HEADERS))
		read_headers(session, said, kept);
	else if (rewound)
		read_clang_errors(said, kept);
	fclose(said);
	if (ferror(kept) || fclose(kept) != 0)
		die("cannot write %s", name);
	tools_exit_if_failed(status);
	return name;
}

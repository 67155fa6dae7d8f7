// The libFuzzer harness for the parsers of the kind $FUZZ_KIND. It puts their good files in the directory corpus.
#include "base/files.h"
#include "base/lists.h"
#include "base/process.h"
#include "unit/parsers.h"

#include <fcntl.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

static const Parser *chosen;

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's prototype.
int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
	for (const Parser *parser = parsers; parser->name; parser++) {
		if (g_strcmp0(parser->kind, g_getenv("FUZZ_KIND")) != 0)
			continue;
		g_autofree char *made = process_capture(STRV("sh", "-c", parser->make), NULL, NULL);
		g_autofree char *seed = g_build_filename("corpus", parser->name, NULL);
		if (!made || !file_copy(parser->path, seed, NULL))
			g_error("cannot make a good file for %s", parser->name);
		chosen = parser;
	}
	g_assert(chosen);
	return 0;
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
	g_auto(Descriptor) fd = open(chosen->path, O_WRONLY | O_TRUNC);
	g_assert(fd >= 0 && descriptor_write(fd, (const char *)data, size));
	g_autoptr(GError) error = NULL;
	g_assert(chosen->parse(chosen->path, &error) || error_is(error, REHONE_ERROR_INPUT));
	return 0;
}

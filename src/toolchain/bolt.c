#include "toolchain/bolt.h"

#include "base/files.h"
#include "base/process.h"
#include "elf/binary.h"

#include <unistd.h>

enum {
	OLDEST_VERSION = 16,
	NEWEST_VERSION = 30,
	MOST_SKIPPED = 20,
};

char *bolt_find(GError **error)
{
	g_autofree char *path = g_find_program_in_path("llvm-bolt");
	for (int version = NEWEST_VERSION; !path && version >= OLDEST_VERSION; version--) {
		g_autofree char *name = g_strdup_printf("llvm-bolt-%d", version);
		path = g_find_program_in_path(name);
	}
	if (!path)
		fail(error, REHONE_ERROR_CHECK, "there is no llvm-bolt. On Debian, install bolt-19 and libbolt-19-dev");
	// It looks for its runtime beside the path that it was started by.
	return path ? path_resolve(path) : NULL;
}

Strings *bolt_link_flags(const char *prefix, GError **error)
{
	// A note with an alignment of its own gets a program header, which restore_stack_header() takes over.
	static const char source[] = ".section .note.rehone,\"a\",%note\n.balign 8\n.long 4, 0, 0\n.asciz \"rhn\"\n"
				     ".section .note.GNU-stack,\"\",%progbits\n";
	g_autofree char *path = g_strconcat(prefix, ".note.s", NULL);
	return file_write_text(path, source, error)
		       ? strings_from(STRV("-Wl,--emit-relocs", "-x", "assembler", path, "-x", "none"))
		       : NULL;
}

// By default BOLT moves the program headers, and GNU strip then breaks the binary. With -use-gnu-stack it takes the
// header that keeps the stack from being executable instead, so that one is put back here.
static bool restore_stack_header(const Binary *original, const char *rewritten, const char *path, GError **error)
{
	g_autoptr(Binary) binary = binary_open(rewritten, error);
	if (!binary)
		return false;
	Elf64_Phdr stack = { .p_type = PT_NULL };
	GElf_Phdr header;
	for (int i = 0; gelf_getphdr(original->elf, i, &header); i++)
		stack = header.p_type == PT_GNU_STACK ? header : stack;
	for (int i = 0; gelf_getphdr(binary->elf, i, &header); i++) {
		if (header.p_type != PT_NOTE || header.p_align != 8)
			continue;
		size_t size;
		g_autofree guint8 *data = g_bytes_unref_to_data(g_bytes_ref(binary->bytes), &size);
		memcpy(data + binary->header.e_phoff + (size_t)i * sizeof stack, &stack, sizeof stack);
		return file_write(path, data, size, error) &&
		       (chmod(path, 0755) == 0 || fail_errno(error, REHONE_ERROR_FAILED, "cannot write %s", path));
	}
	return fail(error, REHONE_ERROR_FAILED, "%s has no spare program header for BOLT", path);
}

static char *first_group(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static char *run_bolt(const Strings *command, const Strings *skipped, GError **error)
{
	g_autoptr(Strings) argv = strings_copy(command);
	FOR_EACH_STRING(name, skipped) {
		g_autofree char *escaped = g_regex_escape_string(name, -1);
		strings_addf(argv, "-skip-funcs=%s([./].*)?", escaped);
	}
	g_autofree char *warnings = NULL;
	g_autofree char *said = process_capture_both(strings_strv(argv), &warnings, error);
	return said ? g_strconcat(said, warnings, NULL) : NULL;
}

static char *describe(const char *said, const Strings *skipped)
{
	g_autofree char *profiled = first_group("(\\d+) out of \\d+ functions in the binary", said);
	g_autofree char *stale = first_group("(\\d+) \\([^)]*\\) functions? have invalid", said);
	g_autofree char *names = strings_summary(skipped);
	GString *line = g_string_new(profiled ? profiled : "0");
	g_string_append(line, " functions have a profile");
	if (stale)
		g_string_append_printf(line, ", of which %s no longer fit", stale);
	if (skipped->len > 0)
		g_string_append_printf(line, "; skipped %s", names);
	return g_string_free(line, FALSE);
}

char *bolt_rewrite(const char *path, const Strings *flags, GError **error)
{
	g_autofree char *bolt = bolt_find(error);
	g_autoptr(Binary) original = bolt ? binary_open(path, error) : NULL;
	if (!original)
		return NULL;
	g_autofree char *rewritten = path_temporary_beside(path);
	// An instrumented binary needs more headers, and is never shipped.
	bool ships = !strings_contain(flags, BOLT_INSTRUMENT);
	g_autoptr(Strings) command = strings_from(STRV(bolt, path, "-o", rewritten, "-no-huge-pages"));
	if (ships)
		strings_add_all(command, STRV("-use-gnu-stack", binary_has_section_prefix(original, ".debug_info")
									? "-update-debug-sections"
									: NULL));
	strings_add_all(command, strings_strv(flags));
	g_autoptr(Strings) skipped = strings_new();
	for (;;) {
		g_autoptr(GError) cause = NULL;
		g_autofree char *said = run_bolt(command, skipped, &cause);
		bool done = said && (ships ? restore_stack_header(original, rewritten, path, &cause)
					   : file_move(rewritten, path, &cause));
		unlink(rewritten);
		if (done)
			return describe(said, skipped);
		g_autofree char *culprit = first_group("BOLT-ERROR:.*? function ([\\w$]+)", cause->message);
		if (!culprit || strings_contain(skipped, culprit) || skipped->len == MOST_SKIPPED) {
			fail_with(error, g_steal_pointer(&cause));
			return NULL;
		}
		strings_add(skipped, culprit);
	}
}

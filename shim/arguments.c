#include "shim/arguments.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ONE_OF(word, ...) is_one_of(word, (const char *const[]){ __VA_ARGS__, NULL })

enum {
	MAX_RESPONSE_DEPTH = 16,
};

// Cuts the next word out of a response file, in place, removing its quotes and backslashes.
static const char *next_word(char **rest)
{
	char *from = *rest;
	while (isspace((unsigned char)*from))
		from++;
	if (*from == '\0')
		return NULL;
	char *word = from;
	char *to = from;
	for (char quote = '\0'; *from && (quote || !isspace((unsigned char)*from)); from++) {
		if (*from == '\\' && from[1])
			*to++ = *++from;
		else if (*from == quote)
			quote = '\0';
		else if (!quote && (*from == '\'' || *from == '"'))
			quote = *from;
		else
			*to++ = *from;
	}
	*rest = *from ? from + 1 : from;
	*to = '\0';
	return word;
}

static void expand(List *words, const char *word, int depth)
{
	char *rest = word[0] == '@' && depth < MAX_RESPONSE_DEPTH ? read_file(word + 1, NULL) : NULL;
	if (!rest)
		list_add(words, word);
	for (const char *inner; rest && (inner = next_word(&rest));)
		expand(words, inner, depth + 1);
}

bool arguments_takes_value(const char *word)
{
	return ONE_OF(word, "-o", "-x", "-I", "-L", "-l", "-D", "-U", "-B", "-T", "-u", "-z", "-e", "-MF", "-MT", "-MQ",
		      "-MJ", "-include", "-include-pch", "-imacros", "-isystem", "-iquote", "-idirafter", "-iprefix",
		      "-iwithprefix", "-isysroot", "--sysroot", "-target", "-arch", "-mllvm", "-Xclang", "-Xlinker",
		      "-Xassembler", "-Xpreprocessor", "--param", "-aux-info", "-dumpdir", "-dumpbase", "-dumpbase-ext",
		      "-specs", "-wrapper", "-rpath", "--serialize-diagnostics", "--config");
}

static bool is_strip_option(const char *option)
{
	return ONE_OF(option, "-s", "--strip-all", "-strip-all", "-x", "--discard-all");
}

// "-Wl,a,b" without the options that strip, or NULL if none is left.
static const char *linker_options_without_strip(const char *word)
{
	const char *kept = "-Wl";
	char *rest = format("%s", after(word, "-Wl,"));
	for (const char *option; (option = strsep(&rest, ","));)
		if (!is_strip_option(option))
			kept = format("%s,%s", kept, option);
	return equals(kept, "-Wl") ? NULL : kept;
}

List arguments_without_strip(const List *words)
{
	List kept = { 0 };
	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->items[i];
		if (arguments_takes_value(word) && i + 1 < words->count) {
			const char *value = words->items[++i];
			if (!equals(word, "-Xlinker") || !is_strip_option(value)) {
				list_add(&kept, word);
				list_add(&kept, value);
			}
		} else if (after(word, "-Wl,")) {
			if ((word = linker_options_without_strip(word)))
				list_add(&kept, word);
		} else if (!equals(word, "-s")) {
			list_add(&kept, word);
		}
	}
	return kept;
}

static void note_file(Arguments *arguments, const char *path, const char *language)
{
	const char *dot = strrchr(base_name(path), '.');
	const char *suffix = dot ? dot + 1 : "";
	bool header = language ? ends_with(language, "-header") : ONE_OF(suffix, "h", "hh", "hpp", "hxx", "H");
	bool source = language ? !after(language, "assembler")
			       : ONE_OF(suffix, "c", "cc", "cpp", "cxx", "c++", "cp", "C", "CPP", "i", "ii", "m", "mm",
					"cppm", "ixx");
	arguments->precompiles_header |= header;
	list_add(header || source ? &arguments->sources : &arguments->inputs, path);
}

static void note_option(Arguments *arguments, const char *word, const char *value)
{
	if (after(word, "-o"))
		arguments->output = value;
	else if (after(word, "-L"))
		list_add(&arguments->library_directories, value);
	else if (after(word, "-l"))
		list_add(&arguments->libraries, value);
	else if (after(word, "-O"))
		arguments->level = equals(word, "-O0") ? NULL : word;
	else if (equals(word, "-flto") || after(word, "-flto=") || equals(word, "-fno-lto"))
		arguments->lto = !equals(word, "-fno-lto");
	else if (equals(word, "-target"))
		list_add(&arguments->target_flags, format("--target=%s", value));
	else if (after(word, "--target=") || ONE_OF(word, "-m32", "-m64"))
		list_add(&arguments->target_flags, word);
	else if (after(word, "-B"))
		list_add(&arguments->linker_flags, format("-B%s", value));
	else if (after(word, "-fuse-ld=") || after(word, "--ld-path="))
		list_add(&arguments->linker_flags, word);
	else if (ONE_OF(word, "-nostdlib", "-nodefaultlibs"))
		arguments->no_standard_libraries = true;
	else if (equals(word, "-Xlinker") && value[0] != '-')
		list_add(&arguments->inputs, value);
}

// Archives also come as in -Wl,--whole-archive,libx.a.
static void note_linker_options(Arguments *arguments, const char *options)
{
	char *rest = format("%s", options);
	for (const char *option; (option = strsep(&rest, ","));)
		if (ends_with(option, ".a") || ends_with(option, ".o"))
			list_add(&arguments->inputs, option);
}

static bool same_words(const List *a, const List *b)
{
	for (size_t i = 0; a->count == b->count && i < a->count; i++)
		if (!equals(a->items[i], b->items[i]))
			return false;
	return a->count == b->count;
}

Arguments arguments_parse(const List *given)
{
	Arguments arguments = { 0 };
	for (size_t i = 0; i < given->count; i++)
		expand(&arguments.words, given->items[i], 0);

	const char *language = NULL;
	bool compiles_only = false;
	bool other = false;
	for (size_t i = 0; i < arguments.words.count; i++) {
		const char *word = arguments.words.items[i];
		if (word[0] != '-' || word[1] == '\0') {
			note_file(&arguments, word, language);
			continue;
		}
		bool separate = arguments_takes_value(word) && i + 1 < arguments.words.count;
		const char *value = separate ? arguments.words.items[++i] : word + 2;
		if (after(word, "-x"))
			language = equals(value, "none") ? NULL : value;
		if (after(word, "-Wl,"))
			note_linker_options(&arguments, after(word, "-Wl,"));
		note_option(&arguments, word, value);
		arguments.own_map |= (after(word, "-Wl,") || equals(word, "-Xlinker")) && strstr(value, "-Map");
		compiles_only |= equals(word, "-c");
		other |= ONE_OF(word, "-E", "-S", "-M", "-MM", "-r", "-Wl,-r", "-###", "-cc1", "-fsyntax-only",
				"--version", "-Wl,--version", "-Wl,-v") ||
			 after(word, "-print-") || after(word, "--print-") || after(word, "--help");
	}

	List unstripped = arguments_without_strip(&arguments.words);
	arguments.strips = !same_words(&unstripped, &arguments.words);
	free(unstripped.items);
	bool header_only = arguments.precompiles_header && arguments.sources.count == 1 && !arguments.inputs.count;
	if (other)
		arguments.action = ACTION_OTHER;
	else if (compiles_only || header_only)
		arguments.action = arguments.sources.count ? ACTION_COMPILE : ACTION_OTHER;
	else if (arguments.sources.count || arguments.inputs.count || arguments.libraries.count)
		arguments.action = ACTION_LINK;
	return arguments;
}

static const char *find_library(const Arguments *arguments, const char *name)
{
	for (size_t i = 0; i < arguments->library_directories.count; i++) {
		const char *directory = arguments->library_directories.items[i];
		const char *archive =
			name[0] == ':' ? format("%s/%s", directory, name + 1) : format("%s/lib%s.a", directory, name);
		if (access(format("%s/lib%s.so", directory, name), F_OK) == 0)
			return NULL;
		if (access(archive, F_OK) == 0)
			return archive;
	}
	return NULL;
}

List arguments_link_inputs(const Arguments *arguments)
{
	List inputs = { 0 };
	list_add_all(&inputs, &arguments->inputs);
	for (size_t i = 0; i < arguments->libraries.count; i++) {
		const char *archive = find_library(arguments, arguments->libraries.items[i]);
		if (archive)
			list_add(&inputs, archive);
	}
	return inputs;
}

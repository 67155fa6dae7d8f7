#include "builder/link.h"

#include "base/process.h"
#include "base/shell.h"
#include "builder/inputs.h"
#include "builder/session.h"
#include "elf/binary.h"
#include "order/order_file.h"
#include "order/stored.h"
#include "toolchain/bolt.h"

#include <unistd.h>

typedef struct {
	const char *session;
	const Strings *settings;
	Strings *record;
	const char *output;
	int *wait_status;
} Link;

char *link_name(const char *output)
{
	const char *name = path_name(output);
	// Cargo adds a hash.
	if (g_regex_match_simple("-[0-9a-f]{16}$", name, G_REGEX_RAW, 0))
		return g_strndup(name, (size_t)(strrchr(name, '-') - name));
	const char *version = strstr(name, ".so.");
	return version ? g_strndup(name, (size_t)(version - name) + strlen(".so")) : g_strdup(name);
}

char *link_order_path(const Manifest *manifest, const char *name)
{
	g_autofree char *file = g_strconcat(name, ORDER_SUFFIX, NULL);
	FOR_EACH(const Step, step, manifest->steps)
		if (strings_contain(step->files, file))
			return g_build_filename(step->folder, file, NULL);
	return NULL;
}

Strings *link_driver(const Strings *record, bool with_linker)
{
	Strings *driver = strings_from(STRV(fields_get(record, RECORD_USER_ARGUMENT)));
	FOR_EACH_STRING(field, record) {
		const char *flag = field_value(field, RECORD_TARGET_FLAG);
		flag = !flag && with_linker ? field_value(field, RECORD_LINKER_FLAG) : flag;
		if (flag)
			strings_add(driver, flag);
	}
	return driver;
}

static bool strips(const Link *link)
{
	return fields_get(link->record, RECORD_UNSTRIPPED_ARGUMENT);
}

// Returns false if the link failed, with or without @error. With @prefix, the output's symbols are kept there.
static bool run_pass(const Link *link, const Strings *flags, const char *prefix, GError **error)
{
	g_autoptr(Strings) argv =
		fields_get_all(link->record, prefix && strips(link) ? RECORD_UNSTRIPPED_ARGUMENT : RECORD_ARGUMENT);
	strings_add_all(argv, flags ? strings_strv(flags) : NULL);
	g_autofree char *symbols = prefix ? g_strconcat(prefix, LINK_SYMBOLS_SUFFIX, NULL) : NULL;
	return process_run(strings_strv(argv), link->wait_status, error) && *link->wait_status == 0 &&
	       (!symbols || file_copy(link->output, symbols, error));
}

// The same for the same link in any build of the project.
static char *files_prefix(const Link *link, const char *directory)
{
	const char *out = fields_get(link->settings, SETTING_OUT);
	const char *below = path_below(link->output, out ? out : fields_get(link->settings, SETTING_ROOT));
	return g_strdup_printf("%s/%s-%08x", directory, path_name(link->output),
			       g_str_hash(below ? below : link->output));
}

static bool link_first(const Link *link, const char *prefix, GError **error)
{
	g_autoptr(Strings) flags = strings_from(STRV("-Xlinker"));
	strings_addf(flags, "-Map=%s" LINK_MAP_SUFFIX, prefix);
	return run_pass(link, flags, prefix, error);
}

static bool link_in_order(const Link *link, Linker linker, const char *order_path, const char *prefix, GError **error)
{
	const char *first_links = fields_get(link->settings, SETTING_FIRST_LINKS);
	g_autofree char *first_prefix = first_links ? files_prefix(link, first_links) : g_strdup(prefix);
	if (!first_links && !link_first(link, prefix, error))
		return false;

	g_autoptr(Strings) flags = stored_order_apply(order_path, linker, first_prefix, prefix, error);
	if (!flags)
		return false;
	g_autoptr(Strings) fields = strings_new();
	fields_add_all(fields, LINK_FLAG, flags);
	g_autofree char *flags_path = g_strconcat(prefix, LINK_FLAGS_SUFFIX, NULL);
	return fields_write(fields, flags_path, error) && run_pass(link, flags, prefix, error) &&
	       (!strips(link) || run_pass(link, flags, NULL, error));
}

static bool link_binary(const Link *link, const char *order_path, GError **error)
{
	g_autoptr(Strings) driver = link_driver(link->record, true);
	Linker linker;
	if (!linker_identify(strings_strv(driver), &linker, error))
		return false;
	g_autofree char *directory = g_build_filename(link->session, SESSION_LINKS, NULL);
	g_autofree char *prefix = files_prefix(link, directory);
	fields_add(link->record, RECORD_FILES, prefix);
	if (order_path && linker != LINKER_OTHER)
		return link_in_order(link, linker, order_path, prefix, error);
	// Our link map takes the place of the build's own.
	bool as_asked = !strips(link) && !fields_get(link->record, RECORD_OWN_MAP);
	return link_first(link, prefix, error) && (as_asked || run_pass(link, NULL, NULL, error));
}

static bool link_for_bolt(const Link *link, const Step *step, const char *name, GError **error)
{
	g_autofree char *directory = g_build_filename(link->session, SESSION_LINKS, NULL);
	g_autofree char *prefix = files_prefix(link, directory);
	fields_add(link->record, RECORD_FILES, prefix);
	g_autoptr(Strings) link_flags = bolt_link_flags(prefix, error);
	if (!link_flags || !run_pass(link, link_flags, prefix, error))
		return false;
	g_autofree char *profiles_variable = g_strconcat("PROFILES=", step->folder, NULL);
	g_autofree char *name_variable = g_strconcat("NAME=", name, NULL);
	g_autoptr(Strings) flags = strings_new();
	FOR_EACH_STRING(flag, step->bolt_flags)
		g_ptr_array_add(flags, shell_expand(flag, STRV(profiles_variable, name_variable)));
	g_autofree char *symbols = g_strconcat(prefix, LINK_SYMBOLS_SUFFIX, NULL);
	g_autofree char *done = bolt_rewrite(link->output, flags, error);
	bool kept = done && file_copy(link->output, symbols, error);
	bool to_strip = strips(link) && !strings_contain(flags, BOLT_INSTRUMENT);
	g_autofree char *stripped = kept && to_strip ? process_capture(STRV("strip", link->output), NULL, error) : NULL;
	if (kept && (stripped || !to_strip)) {
		fields_add(link->record, RECORD_BOLT, done);
		return true;
	}
	// The build must not take it for finished.
	unlink(link->output);
	return false;
}

static bool add_to_journal(const Link *link, GError **error)
{
	g_autoptr(Binary) binary = binary_open(link->output, NULL);
	if (!binary)
		return true;
	g_autoptr(Strings) record = strings_new();
	FOR_EACH_STRING(field, link->record)
		if (!field_value(field, RECORD_ARGUMENT) && !field_value(field, RECORD_UNSTRIPPED_ARGUMENT))
			strings_add(record, field);
	g_autofree char *hash = binary_code_hash(binary);
	fields_add(record, RECORD_HASH, hash);
	strings_addf(record, RECORD_SIZE "=%zu", g_bytes_get_size(binary->bytes));
	strings_addf(record, RECORD_TIME "=%" G_GINT64_FORMAT, g_get_real_time());
	inputs_inspect(link->session, link->settings, record);
	return journal_append(link->session, record, error);
}

static bool link_as_planned(const Link *link, GError **error)
{
	g_autofree char *folder = NULL;
	g_autoptr(Manifest) manifest =
		session_load_manifest(link->settings, fields_get(link->record, RECORD_TOOLCHAIN), &folder, error);
	if (!manifest)
		return false;
	g_autofree char *name = link_name(link->output);
	g_autofree char *order_path = link_order_path(manifest, name);
	bool keep = fields_get(link->settings, SETTING_KEEP_LINKS) && strings_contain(manifest->links, name);
	const Step *bolt = strings_contain(manifest->links, name) ? manifest_step(manifest, "bolt") : NULL;
	if (bolt)
		return link_for_bolt(link, bolt, name, error) && add_to_journal(link, error);
	return (order_path || keep ? link_binary(link, order_path, error) : run_pass(link, NULL, NULL, error)) &&
	       add_to_journal(link, error);
}

bool link_run(const char *session, const char *request_path, int *wait_status, GError **error)
{
	g_autofree char *settings_path = g_build_filename(session, SESSION_SETTINGS, NULL);
	g_autoptr(Strings) settings = fields_read(settings_path, error);
	g_autoptr(Strings) record = settings ? fields_read(request_path, error) : NULL;
	if (!record)
		return false;
	*wait_status = 0;
	Link link = { session, settings, record, fields_get(record, RECORD_OUTPUT), wait_status };
	return link_as_planned(&link, error) || *wait_status != 0;
}

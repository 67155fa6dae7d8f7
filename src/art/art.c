#include "art/art.h"

#include "base/fields.h"
#include "base/text.h"

enum {
	LONGEST_OAT_HEADER = 1 << 16,
};

const char *art_filter(const char *compiler_mode)
{
	if (!compiler_mode || g_ascii_strcasecmp(compiler_mode, "optimizing") == 0)
		return "speed";
	bool compiles_nothing =
		g_ascii_strcasecmp(compiler_mode, "jit") == 0 || g_ascii_strcasecmp(compiler_mode, "interpreter") == 0;
	return compiles_nothing ? "verify" : compiler_mode;
}

static bool check_values(const ArtOptions *options, GError **error)
{
	static const char *const filters[] = { "verify", "space", "speed", "speed-profile", "everything", NULL };
	for (char **mode = options->modes; mode && *mode; mode++)
		if (!g_strv_contains(STRV("32", "64"), *mode))
			return fail(error, REHONE_ERROR_INPUT, "--mode: '%s' is not 32 or 64", *mode);
	for (char **mode = options->compiler_modes; mode && *mode; mode++)
		if (!g_strv_contains(filters, art_filter(*mode)))
			return fail(error, REHONE_ERROR_INPUT,
				    "--compiler-mode: '%s' is not speed, speed-profile, jit, interpreter, verify, "
				    "space or everything",
				    *mode);
	return true;
}

GArray *art_choices(char **commands, const ArtOptions *options, const char *plain_label, Strings *labels,
		    GError **error)
{
	if (!check_values(options, error))
		return NULL;
	char **const lists[] = { commands, options->android_roots, options->modes, options->compiler_modes };
	guint total = 1;
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		total *= lists[i] ? g_strv_length(lists[i]) : 1;
	GArray *choices = g_array_new(FALSE, FALSE, sizeof(ArtChoice));
	for (guint number = 0; number < total; number++) {
		const char *picks[G_N_ELEMENTS(lists)] = { 0 };
		g_autoptr(Strings) parts = strings_new();
		for (guint i = 0, rest = number; i < G_N_ELEMENTS(lists); i++) {
			guint count = lists[i] ? g_strv_length(lists[i]) : 0;
			picks[i] = count ? lists[i][rest % count] : NULL;
			strings_add_all(parts, STRV(picks[i]));
			rest /= MAX(count, 1);
		}
		g_autofree char *label = parts->len ? strings_join(parts, ", ") : g_strdup(plain_label);
		g_ptr_array_add(labels, strings_contain(labels, label) ? g_strdup_printf("%s #%u", label, number + 1)
								       : g_strdup(label));
		g_array_append_val(choices, ((ArtChoice){ picks[0], picks[2], picks[3], picks[1], options->chroot }));
	}
	return choices;
}

// $0 is the Android root or empty, and $1 the mode or empty. The places go from the newest Android to the oldest.
static const char search_script[] =
	"places=${0:+$0/bin}; : ${places:=/apex/com.android.art/bin:/apex/com.android.runtime/bin:/system/bin:$PATH}; "
	"IFS=:; "
	"first() { key=$1; shift; for place in $places; do for name; do [ -x \"$place/$name\" ] || continue; "
	"echo \"$key=$place/$name\"; echo \"identity=$(ls -lL \"$place/$name\" \"$place\"/../lib*/libart.so "
	"2>/dev/null)\"; return; done; done; }; "
	"if [ \"$1\" ]; then first dalvikvm dalvikvm$1; else first dalvikvm dalvikvm64 dalvikvm32 dalvikvm; fi; "
	"first dex2oat dex2oat64 dex2oat32 dex2oat; echo \"identity=$(getprop ro.build.fingerprint 2>/dev/null)\"";

static const char *isa_of(const Target *target, const ArtChoice *choice, const char *dalvikvm)
{
	const char *machine = target_fact(target, FACT_MACHINE);
	bool narrow = choice->mode ? g_str_equal(choice->mode, "32") : dalvikvm && g_str_has_suffix(dalvikvm, "32");
	if (g_str_has_prefix(machine, "x86"))
		return narrow ? "x86" : "x86_64";
	return narrow || g_str_has_prefix(machine, "arm") ? "arm" : "arm64";
}

Art *art_find(Target *target, const ArtChoice *choice, GError **error)
{
	if (choice->chroot && !target_is_root(target)) {
		fail(error, REHONE_ERROR_FAILED, "--chroot needs root on %s. On a device, run `adb root`",
		     target_name(target));
		return NULL;
	}
	const char *root =
		choice->android_root || target_is_remote(target) ? choice->android_root : g_getenv("ANDROID_HOST_OUT");
	g_autoptr(Strings) prefix = strings_from(STRV(choice->chroot ? "chroot" : NULL, choice->chroot));
	g_autoptr(Strings) search = strings_copy(prefix);
	strings_add_all(search, STRV("sh", "-c", search_script, root ? root : "", choice->mode ? choice->mode : ""));
	g_autofree char *found = target_capture(target, strings_strv(search), error);
	if (!found)
		return NULL;
	g_auto(GStrv) lines = g_strsplit(found, "\n", -1);
	g_autoptr(Strings) facts = strings_from((const char *const *)lines);
	Art *art = g_new(Art, 1);
	*art = (Art){ g_steal_pointer(&prefix), g_strdup(fields_get(facts, "dalvikvm")),
		      g_strdup(fields_get(facts, "dex2oat")), isa_of(target, choice, fields_get(facts, "dalvikvm")),
		      g_steal_pointer(&found) };
	// On a host, ART's log may be turned down.
	strings_add_all(art->prefix, STRV("env", "ANDROID_LOG_TAGS=*:i"));
	if (root) {
		strings_addf(art->prefix, "ANDROID_ROOT=%s", root);
		strings_addf(art->prefix, "LD_LIBRARY_PATH=%s/lib64:%s/lib", root, root);
	}
	return art;
}

void art_free(Art *art)
{
	g_ptr_array_unref(art->prefix);
	g_free(art->dalvikvm);
	g_free(art->dex2oat);
	g_free(art->identity);
	g_free(art);
}

Strings *art_compiler_command(const Art *art, const Target *target, GError **error)
{
	if (!art->dex2oat) {
		fail(error, REHONE_ERROR_INPUT,
		     "%s has no dex2oat that this user may run. Name an ART with --android-root, or a device with "
		     "--target adb",
		     target_name(target));
		return NULL;
	}
	Strings *argv = strings_copy(art->prefix);
	strings_add(argv, art->dex2oat);
	return argv;
}

// The header's layout changes with every version, but it ends in strings that are keys and values in turn.
char *oat_header_value(GBytes *oat, const char *key)
{
	g_assert(key);
	size_t size;
	const char *data = g_bytes_get_data(oat, &size);
	const char *header = size ? memmem(data, size, "oat\n", 4) : NULL;
	if (!header)
		return NULL;
	const char *end = header + MIN(size - (size_t)(header - data), LONGEST_OAT_HEADER);
	const char *found = memmem(header, (size_t)(end - header), key, strlen(key) + 1);
	const char *value = found ? found + strlen(key) + 1 : NULL;
	return value ? g_strndup(value, strnlen(value, (size_t)(end - value))) : NULL;
}

#include "art/boot_image.h"

#include "base/files.h"

enum {
	// Recent versions cut the recorded command there.
	LONGEST_COMMAND = 2047,
};

// One that was compiled on the device comes before the one that came with it.
static char *find_image(Target *target, const Art *art, GError **error)
{
	static const char script[] =
		"for f in /data/misc/apexdata/com.android.art/dalvik-cache/$0/boot.oat /data/dalvik-cache/$0/*boot.oat "
		"\"${ANDROID_ROOT:-/system}\"/framework/$0/boot.oat /apex/com.android.art/javalib/$0/boot.oat; "
		"do [ ! -r \"$f\" ] || { echo \"$f\"; break; }; done";
	g_autoptr(Strings) argv = strings_copy(art->prefix);
	strings_add_all(argv, STRV("sh", "-c", script, art->isa));
	g_autofree char *path = target_capture(target, strings_strv(argv), error);
	if (path && !*path)
		fail(error, REHONE_ERROR_FAILED, "%s has no " BOOT_IMAGE " for %s that this user may read",
		     target_name(target), art->isa);
	bool in_chroot = g_str_equal(art->prefix->pdata[0], "chroot");
	return path && *path ? g_strconcat(in_chroot ? art->prefix->pdata[1] : "", path, NULL) : NULL;
}

// Android 10 dropped the key that says so, and then only the program's path tells.
static const char *find_obstacle(const Target *target, const char *command, const char *host)
{
	if (!command || !*command)
		return "it has no recorded command line";
	g_autofree char *program = g_strndup(command, strcspn(command, " "));
	bool on_arm = !g_str_has_prefix(target_fact(target, FACT_MACHINE), "x86");
	if (target_adb(target) && (strstr(program, "/host/") || !g_path_is_absolute(program) ||
				   (host && on_arm && g_ascii_strncasecmp(host, "x86", 3) == 0)))
		return "it was built on a host, whose files the device lacks";
	if (strlen(command) >= LONGEST_COMMAND)
		return "its recorded command line is cut short";
	return strstr(command, "-fd=") || strstr(command, "-fds") ? "it was compiled from descriptors, which are gone"
								  : NULL;
}

Strings *boot_image_arguments(Target *target, const Art *art, const char *path, const char *output, const char *scratch,
			      GError **error)
{
	g_autofree char *image = g_str_equal(path, BOOT_IMAGE) ? find_image(target, art, error) : g_strdup(path);
	g_autoptr(GBytes) bytes = image && target_pull(target, image, scratch, error) ? file_read(scratch, NULL) : NULL;
	if (!bytes) {
		if (!error || !*error)
			fail(error, REHONE_ERROR_FAILED, "%s has no %s", target_name(target), image);
		return NULL;
	}
	g_autofree char *command = oat_header_value(bytes, "dex2oat-cmdline");
	g_autofree char *host = oat_header_value(bytes, "dex2oat-host");
	const char *obstacle = find_obstacle(target, command, host);
	if (obstacle) {
		fail(error, REHONE_ERROR_FAILED, "%s cannot be compiled again: %s", image, obstacle);
		return NULL;
	}
	// Every option that names an output must go, or the real image would be overwritten.
	static const char outputs[] = "^(--(oat-file|oat-symbols|image|app-image-file|output-vdex|swap-file|dump-cfg|"
				      "write-invocation-to)=|-j[0-9]+$|$)";
	g_auto(GStrv) words = g_strsplit(command, " ", -1);
	Strings *arguments = strings_new();
	for (char **word = words + 1; *word; word++)
		if (!g_regex_match_simple(outputs, *word, G_REGEX_RAW, 0))
			strings_add(arguments, *word);
	strings_addf(arguments, "--oat-file=%s/" BOOT_IMAGE, output);
	strings_addf(arguments, "--image=%s/boot.art", output);
	return arguments;
}

#include "order/machine.h"

#include "base/text.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
	DEFAULT_FAULT_AROUND = 64 << 10,
	DEFAULT_READ_AHEAD_KIB = 128,
};

// The files that hold the fault-around and the read-ahead of @device, which is MAJOR:MINOR.
static Strings *setting_files(const char *device)
{
	Strings *paths = strings_from(STRV("/sys/kernel/debug/fault_around_bytes"));
	strings_addf(paths, "/sys/class/bdi/%s/read_ahead_kb", device);
	// A partition has the queue of its disk.
	strings_addf(paths, "/sys/dev/block/%s/../queue/read_ahead_kb", device);
	return paths;
}

static guint64 number_in(GHashTable *texts, const char *path, guint64 otherwise)
{
	const char *text = g_hash_table_lookup(texts, path);
	return text && g_ascii_isdigit(*text) ? g_ascii_strtoull(text, NULL, 10) : otherwise;
}

static Machine describe(guint64 page_size, const char *release, const Strings *paths, GHashTable *texts)
{
	return (Machine){
		.page_size = page_size,
		.fault_around = number_in(texts, paths->pdata[0], DEFAULT_FAULT_AROUND),
		.read_ahead =
			number_in(texts, paths->pdata[1], number_in(texts, paths->pdata[2], DEFAULT_READ_AHEAD_KIB))
			<< 10,
		.code_reads_forward = strverscmp(release, "6.17") >= 0,
	};
}

Machine machine_for_file(const char *path)
{
	struct stat status = { 0 };
	struct utsname system = { 0 };
	stat(path, &status);
	uname(&system);
	g_autofree char *device = g_strdup_printf("%u:%u", major(status.st_dev), minor(status.st_dev));
	g_autoptr(Strings) paths = setting_files(device);
	g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	FOR_EACH(char, setting, paths)
		g_hash_table_insert(texts, setting, text_read(setting, NULL));
	return describe((guint64)sysconf(_SC_PAGESIZE), system.release, paths, texts);
}

bool machine_of_target(Target *target, Machine *machine, GError **error)
{
	g_autoptr(Strings) paths = setting_files(target_fact(target, FACT_DEVICE));
	g_autoptr(GHashTable) texts = target_read(target, strings_strv(paths), error);
	guint64 page_size = g_ascii_strtoull(target_fact(target, FACT_PAGE_SIZE), NULL, 10);
	if (texts)
		*machine = describe(CLAMP(page_size, 4096, 65536), target_fact(target, FACT_KERNEL), paths, texts);
	return texts != NULL;
}

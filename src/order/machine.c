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

static guint64 number_in(const char *path, guint64 otherwise)
{
	g_autofree char *text = text_read(path, NULL);
	return text && g_ascii_isdigit(*text) ? g_ascii_strtoull(text, NULL, 10) : otherwise;
}

static guint64 read_ahead_of(const char *path)
{
	struct stat status = { 0 };
	stat(path, &status);
	// A partition has the queue of its disk.
	g_autofree char *disk = g_strdup_printf("/sys/dev/block/%u:%u/../queue/read_ahead_kb", major(status.st_dev),
						minor(status.st_dev));
	g_autofree char *own =
		g_strdup_printf("/sys/class/bdi/%u:%u/read_ahead_kb", major(status.st_dev), minor(status.st_dev));
	return number_in(own, number_in(disk, DEFAULT_READ_AHEAD_KIB)) << 10;
}

Machine machine_for_file(const char *path)
{
	struct utsname system;
	return (Machine){
		.page_size = (guint64)sysconf(_SC_PAGESIZE),
		.fault_around = number_in("/sys/kernel/debug/fault_around_bytes", DEFAULT_FAULT_AROUND),
		.read_ahead = read_ahead_of(path),
		.code_reads_forward = uname(&system) == 0 && strverscmp(system.release, "6.17") >= 0,
	};
}

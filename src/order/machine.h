// How a kernel brings a file into memory.
#pragma once

#include "target/target.h"

typedef struct {
	guint64 page_size;
	guint64 fault_around; // A fault also maps the cached pages in an aligned block of this size.
	guint64 read_ahead; // A fault on a page that is not cached reads this much around it.
	bool code_reads_forward; // But for code, from the page on and no further than the code. Since Linux 6.17.
} Machine;

// This machine, with the read-ahead of the device that @path is on.
Machine machine_for_file(const char *path);
// With that of the device that its copies of our files are on.
bool machine_of_target(Target *target, Machine *machine, GError **error);

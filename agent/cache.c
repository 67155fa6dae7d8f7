#include "agent/cache.h"

#include "agent/reply.h"
#include "plain/plain.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
	// Pages that are dirty, or still being read ahead for the last run, stay until that has finished.
	EVICTION_ATTEMPTS = 8,
	FIRST_PAUSE_US = 500,
};

static bool is_cached(int fd, size_t size)
{
	size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
	size_t pages = (size + page_size - 1) / page_size;
	void *map = mmap(NULL, size, PROT_NONE, MAP_SHARED, fd, 0);
	if (map == MAP_FAILED)
		return true;
	unsigned char *resident = allocate(pages);
	bool cached = mincore(map, size, resident) != 0;
	for (size_t i = 0; i < pages && !cached; i++)
		cached = resident[i] & 1;
	free(resident);
	munmap(map, size);
	return cached;
}

static bool evict(int fd, size_t size)
{
	for (unsigned attempt = 0; attempt < EVICTION_ATTEMPTS; attempt++) {
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
		if (size == 0 || !is_cached(fd, size))
			return true;
		fdatasync(fd);
		usleep((unsigned)FIRST_PAUSE_US << attempt);
	}
	return false;
}

bool cache_evict(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	struct statfs system;
	if (fd < 0 || fstat(fd, &status) != 0 || fstatfs(fd, &system) != 0)
		return reply_error("cannot evict %s", path);
	bool evicted = evict(fd, (size_t)status.st_size);
	close(fd);
	errno = 0;
	bool in_memory = system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC;
	return evicted || reply_error("a cold start is not possible: %s stays in the page cache. %s", path,
				      in_memory ? "Its file system lives in memory; move it to a disk"
						: "Stop the other programs that are running it or have it mapped");
}

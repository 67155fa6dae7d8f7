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
	SHARED_ATTEMPTS = 4,
	FIRST_PAUSE_US = 250,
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

static uint64_t bytes_read_so_far(void)
{
	struct rusage usage;
	getrusage(RUSAGE_SELF, &usage);
	return (uint64_t)usage.ru_inblock * 512;
}

// mincore calls every page resident in a file that we could not write to. But if reading all of the file goes to
// the disk, it was gone, and will be again after another eviction.
static bool was_cached(int fd, const struct stat *status)
{
	static char block[65536];
	uint64_t before = bytes_read_so_far();
	for (off_t at = 0; pread(fd, block, sizeof block, at) > 0;)
		at += (off_t)sizeof block;
	uint64_t stored = (uint64_t)status->st_blocks * 512;
	bool cached = bytes_read_so_far() - before <
		      (stored < (uint64_t)status->st_size ? stored : (uint64_t)status->st_size);
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	return cached;
}

static bool evict(int fd, const char *path, unsigned attempts)
{
	struct stat status;
	if (fstat(fd, &status) != 0)
		return false;
	bool visible = status.st_uid == geteuid() || geteuid() == 0 || access(path, W_OK) == 0;
	for (unsigned attempt = 1;; attempt++) {
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
		if (status.st_size == 0 || !(visible ? is_cached(fd, (size_t)status.st_size) : was_cached(fd, &status)))
			return true;
		if (attempt == attempts)
			return false;
		fdatasync(fd);
		usleep((unsigned)FIRST_PAUSE_US << attempt);
	}
}

void cache_evict_shared(const char *path)
{
	static List held;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (held.count > 0 && is_one_of(path, held.items)) {
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	} else if (!evict(fd, path, SHARED_ATTEMPTS)) {
		list_add(&held, path);
		reply(REPLY_STAYED, path);
	}
	close(fd);
}

bool cache_evict(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct statfs system;
	if (fd < 0 || fstatfs(fd, &system) != 0)
		return reply_error("cannot evict %s", path);
	bool evicted = evict(fd, path, EVICTION_ATTEMPTS);
	close(fd);
	errno = 0;
	bool in_memory = system.f_type == TMPFS_MAGIC || (uint32_t)system.f_type == RAMFS_MAGIC;
	return evicted || reply_error("a cold start is not possible: %s stays in the page cache. %s", path,
				      in_memory ? "Its file system lives in memory; move it to a disk"
						: "Stop the other programs that are running it or have it mapped");
}

void cache_drop(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	fdatasync(fd);
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	close(fd);
}

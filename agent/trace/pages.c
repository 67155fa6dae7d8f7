#include "agent/trace/pages.h"

#include "agent/trace/events.h"
#include "agent/trace/inject.h"
#include "plain/plain.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	// Well below vm.max_map_count. Larger data is cut into pieces of several pages.
	MAX_PIECES = 16384,
	// Over all processes, since each piece costs a few stops.
	PIECE_BUDGET = 200000,
};

#define PAGE_PRESENT (UINT64_C(1) << 63)

// The whole pages within an image's data.
typedef struct {
	uint64_t origin; // The address of the data's first byte.
	uint64_t start;
	uint64_t page_size;
	uint64_t count;
} Pages;

static Pages pages_of(const Mapping *mapping)
{
	Pages pages = { .origin = mapping->start - mapping->offset + mapping->image->data_start,
			.page_size = (uint64_t)sysconf(_SC_PAGESIZE) };
	pages.start = (pages.origin + pages.page_size - 1) & -pages.page_size;
	uint64_t end = (pages.origin + mapping->image->data_size) & -pages.page_size;
	pages.count = end > pages.start ? (end - pages.start) / pages.page_size : 0;
	return pages;
}

// A mapping is split where its flags differ, and this flag means nothing to read-only pages of a file.
static void split(Injection *injection, const Pages *pages, uint64_t step)
{
	for (uint64_t page = 0; page + step <= pages->count; page += 2 * step)
		injection_call(injection, SYS_madvise,
			       (uint64_t[]){ pages->start + page * pages->page_size, step * pages->page_size,
					     MADV_DONTDUMP, 0 });
	// Fault-around has mapped some already.
	injection_call(injection, SYS_madvise,
		       (uint64_t[]){ pages->start, pages->count * pages->page_size, MADV_DONTNEED, 0 });
}

bool pages_watch(const Thread *thread)
{
	static uint64_t pieces_so_far;
	const Process *process = thread->process;
	for (Mapping *mapping = process->mappings; mapping < process->mappings + process->mapping_count; mapping++) {
		if (mapping->data != DATA_NOT_YET)
			continue;
		mapping->data = DATA_UNWATCHED;
		Pages pages = pages_of(mapping);
		Injection injection;
		if (pages.count == 0 || pieces_so_far > PIECE_BUDGET || !injection_begin(&injection, thread))
			continue;
		uint64_t step = pages.count / MAX_PIECES + 1;
		pieces_so_far += pages.count / step;
		split(&injection, &pages, step);
		if (!injection_end(&injection))
			return false;
		mapping->data = DATA_WATCHED;
	}
	return true;
}

static void report_mapping(const Thread *thread, const Mapping *mapping)
{
	Pages pages = pages_of(mapping);
	char *path = format("/proc/%d/pagemap", thread->tid);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	uint64_t *entries = allocate((size_t)pages.count * sizeof *entries);
	if (pread(fd, entries, (size_t)pages.count * sizeof *entries,
		  (off_t)(pages.start / pages.page_size * sizeof *entries)) > 0)
		for (uint64_t page = 0; page < pages.count; page++)
			if (entries[page] & PAGE_PRESENT)
				event_pages(thread->process, mapping->image,
					    pages.start - pages.origin + page * pages.page_size, pages.page_size);
	free(entries);
	close(fd);
	free(path);
}

void pages_report(const Thread *thread, uint64_t start, uint64_t end)
{
	const Process *process = thread->process;
	for (const Mapping *mapping = process->mappings; mapping < process->mappings + process->mapping_count;
	     mapping++)
		if (mapping->data == DATA_WATCHED && mapping->start < end && start < mapping->end)
			report_mapping(thread, mapping);
}

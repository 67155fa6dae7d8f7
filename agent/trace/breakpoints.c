#include "agent/trace/breakpoints.h"

#include "agent/trace/events.h"
#include "plain/plain.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>

void breakpoints_forget(Process *process, uint64_t start, uint64_t end)
{
	for (size_t i = process->mapping_count; i-- > 0;)
		if (process->mappings[i].start < end && start < process->mappings[i].end)
			process->mappings[i] = process->mappings[--process->mapping_count];
}

static void arm_mapping(const Process *process, Mapping mapping)
{
	const Image *image = mapping.image;
	size_t site = image_first_site(image, mapping.offset);
	size_t end = image_first_site(image, mapping.offset + (mapping.end - mapping.start));
	while (site < end) {
		// Sites that are close together go in one write.
		uint64_t first = image->sites[site++];
		while (site < end && image->sites[site] - image->sites[site - 1] < 4096)
			site++;
		size_t size = (size_t)(image->sites[site - 1] + image->site_sizes[site - 1] - first);
		errno = 0;
		// With no errno, the process has just died.
		if (!process_write(process, mapping.start + (first - mapping.offset), image->armed + first, size) &&
		    errno)
			die("cannot set breakpoints through /proc/%d/mem (see proc_mem.force_override)", process->pid);
	}
}

// A line of /proc/PID/maps: START-END PERMISSIONS OFFSET DEVICE INODE PATH. Returns the path if it maps code.
static const char *parse_mapping(char *line, Mapping *mapping)
{
	mapping->start = strtoull(line, &line, 16);
	mapping->end = strtoull(line + 1, &line, 16);
	// Writing to a shared mapping would change the file.
	if (!after(line + 3, "xp "))
		return NULL;
	mapping->offset = strtoull(line + 6, &line, 16);
	return strchr(line, '/');
}

static bool holds_code_of(const Process *process, const Mapping *mapping, const Image *image)
{
	uint64_t offset = image_code_offset(image);
	uint64_t end = image->sites[image->site_count - 1] + 1;
	unsigned char block[4096];
	for (uint64_t at = image->sites[0]; at < end; at += sizeof block) {
		size_t size = end - at < sizeof block ? (size_t)(end - at) : sizeof block;
		if (end - offset > mapping->end - mapping->start ||
		    !process_read(process, mapping->start + at - offset, block, size) ||
		    memcmp(block, image->original + at, size) != 0)
			return false;
	}
	return true;
}

// An app's library is a stripped copy, and may lie inside its APK.
static const Image *find_copy(const Plan *plan, const Process *process, Mapping *mapping)
{
	for (const Image *image = plan->images; image < plan->images + plan->image_count; image++) {
		if (image->site_count > 0 && holds_code_of(process, mapping, image)) {
			mapping->offset = image_code_offset(image);
			return image;
		}
	}
	return NULL;
}

void breakpoints_arm(const Plan *plan, const Thread *thread, uint64_t start, uint64_t end)
{
	breakpoints_forget(thread->process, start, end);
	char *maps = task_read_file(thread->tid, "maps", NULL);
	char *rest = maps;
	for (char *line; rest && *(line = strsep(&rest, "\n"));) {
		Mapping mapping = { 0 };
		const char *file = parse_mapping(line, &mapping);
		if (!file || mapping.start < start || mapping.start >= end)
			continue;
		if (plan->list_files)
			event_file(thread->process, file);
		mapping.image =
			plan->attached ? find_copy(plan, thread->process, &mapping) : plan_find_image(plan, file);
		if (mapping.image) {
			event_mapped(thread->process, mapping.image);
			arm_mapping(thread->process, *process_add_mapping(thread->process, mapping));
		}
	}
	free(maps);
}

void breakpoints_arm_again(const Process *process)
{
	for (size_t i = 0; i < process->mapping_count; i++)
		arm_mapping(process, process->mappings[i]);
}

static const Mapping *mapping_at(const Process *process, uint64_t address)
{
	for (size_t i = 0; i < process->mapping_count; i++)
		if (address >= process->mappings[i].start && address < process->mappings[i].end)
			return &process->mappings[i];
	return NULL;
}

static bool find_site(const Thread *thread, Hit *hit)
{
	Registers registers;
	if (!thread_get_registers(thread, &registers))
		return false;
	uint64_t address = REGISTER_PC(registers) - ARCH_PC_PAST_BREAKPOINT;
	const Mapping *mapping = mapping_at(thread->process, address);
	if (!mapping)
		return false;
	const Image *image = mapping->image;
	uint64_t offset = address - mapping->start + mapping->offset;
	size_t site = image_first_site(image, offset);
	if (site == image->site_count || image->sites[site] != offset || !image_site_is_armed(image, site))
		return false;

	REGISTER_PC(registers) = (Word)address;
	*hit = (Hit){ image, site, registers };
	return true;
}

bool breakpoints_find_hit(const Thread *thread, Hit *hit)
{
	siginfo_t cause;
	return ptrace(PTRACE_GETSIGINFO, thread->tid, 0, &cause) == 0 && cause.si_code == ARCH_BREAKPOINT_CODE &&
	       find_site(thread, hit);
}

bool breakpoints_was_late(Thread *thread)
{
	Hit hit;
	// A second one at the same place is the program's own.
	if (!ARCH_THUMB_BIT || !find_site(thread, &hit) || thread->late_address == REGISTER_PC(hit.registers))
		return false;
	thread->late_address = REGISTER_PC(hit.registers);
	return true;
}

void breakpoints_remove(const Thread *thread, const Hit *hit)
{
	event_hit(thread->process, hit->image, hit->site);
	process_write(thread->process, REGISTER_PC(hit->registers), hit->image->original + hit->image->sites[hit->site],
		      hit->image->site_sizes[hit->site]);
	thread_set_registers(thread, &hit->registers);
}

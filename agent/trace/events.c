#include "agent/trace/events.h"

#include "agent/protocol.h"
#include "plain/plain.h"

#include <inttypes.h>

static FILE *events;
static unsigned life_count;

void events_open(const char *path)
{
	if (!(events = fopen(path, "we")))
		die("cannot write %s", path);
}

void events_close(void)
{
	if (ferror(events) || fclose(events) != 0)
		die("cannot write the trace");
}

void event_life(Process *process)
{
	process->life = life_count++;
	process->life_start_ns = process->cpu_ns;
	fprintf(events, "%c %u\n", EVENT_LIFE, process->life);
	for (size_t i = 0; i < process->mapping_count; i++)
		event_mapped(process, process->mappings[i].image);
}

void event_mapped(const Process *process, const Image *image)
{
	fprintf(events, "%c %u %zu\n", EVENT_MAPPED, process->life, image->number);
}

void event_file(const Process *process, const char *path)
{
	fprintf(events, "%c %u %s\n", EVENT_FILE, process->life, path);
	fflush(events);
}

void event_hit(const Process *process, const Image *image, size_t site)
{
	fprintf(events, "%c %u %zu %zu\n", EVENT_HIT, process->life, image->number, site);
}

void event_exit(const Process *process, int wait_status)
{
	fprintf(events, "%c %u %" PRIu64 " %d\n", EVENT_EXIT, process->life, process->cpu_ns - process->life_start_ns,
		wait_status);
}

void event_exec(const Process *process)
{
	fprintf(events, "%c %u %" PRIu64 "\n", EVENT_EXEC, process->life, process->cpu_ns - process->life_start_ns);
}

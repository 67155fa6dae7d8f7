#include "order/cost.h"

#include "elf/relocations.h"

enum {
	// What exec's read of the header brings in.
	HEADER_PAGES = 4,
	// A packed table is about this many times smaller.
	PACKING_FACTOR = 40,
};

struct CostModel {
	const Program *program;
	Machine machine;
	GArray *loader_reads; // Extent, in order.
};

// The page cache and one process's page tables, for one file.
typedef struct {
	const CostModel *model;
	Cost cost;
	guint64 page_count;
	bool *mapped;
	bool *marked; // Touching it starts the next read-ahead.
	guint64 window; // In pages, as are the next two.
	guint64 expected_mark; // That of the last read-ahead,
	guint64 last_end; // and where that ended.
} Simulation;

void cost_clear(Cost *cost)
{
	g_clear_pointer(&cost->pages, g_byte_array_unref);
}

static void add_loader_read(CostModel *model, guint64 address, guint64 size)
{
	g_array_append_val(model->loader_reads, ((Extent){ address, size }));
}

CostModel *cost_model_new(const Program *program, const Machine *machine, bool packed)
{
	CostModel *model = g_new(CostModel, 1);
	*model = (CostModel){ program, *machine, g_array_new(FALSE, FALSE, sizeof(Extent)) };
	const Binary *binary = program->binary;
	// The kernel clears the rest of the last page of data.
	const GElf_Phdr *last = &g_array_index(binary->segments, GElf_Phdr, binary->segments->len - 1);
	add_loader_read(model, last->p_vaddr + last->p_filesz - 1, 1);
	for (Section section = { 0 }; binary_next_section(binary, &section);) {
		bool shrinks = packed && (section.header.sh_type == SHT_RELA || section.header.sh_type == SHT_REL);
		if (section_is_for_loader(&section))
			add_loader_read(model, section.header.sh_addr,
					section.header.sh_size / (shrinks ? PACKING_FACTOR : 1));
	}
	g_autoptr(GArray) relocations = relocations_read(binary);
	for (guint64 i = 0, previous = G_MAXUINT64; i < relocations->len; i++) {
		guint64 page = g_array_index(relocations, Relocation, i).place / machine->page_size;
		if (page != previous)
			add_loader_read(model, g_array_index(relocations, Relocation, i).place, 1);
		previous = page;
	}
	for (Section section = { 0 }; binary_next_section(binary, &section);)
		if (g_str_equal(section.name, ".plt"))
			add_loader_read(model, section.header.sh_addr, section.header.sh_size);
	return model;
}

void cost_model_free(CostModel *model)
{
	g_array_unref(model->loader_reads);
	g_free(model);
}

static bool is_cached(const Simulation *simulation, guint64 page)
{
	return simulation->cost.pages->data[page] != PAGE_UNREAD;
}

// The mark is only set on a page that this read brings in.
static void read_pages(Simulation *simulation, guint64 start, guint64 end, guint64 mark)
{
	for (guint64 page = start; page < MIN(end, simulation->page_count); page++) {
		if (!is_cached(simulation, page)) {
			simulation->cost.pages->data[page] = PAGE_READ;
			simulation->marked[page] = page == mark;
			simulation->cost.read_bytes += simulation->model->machine.page_size;
		}
	}
	simulation->expected_mark = mark;
	simulation->last_end = end;
}

static void read_for_fault(Simulation *simulation, guint64 page, const GElf_Phdr *segment)
{
	const Machine *machine = &simulation->model->machine;
	guint64 window = simulation->window;
	simulation->cost.major_faults++;
	if (machine->code_reads_forward && (segment->p_flags & PF_X)) {
		guint64 segment_end = (segment->p_offset + segment->p_filesz - 1) / machine->page_size + 1;
		read_pages(simulation, page, MIN(page + window, segment_end), G_MAXUINT64);
		return;
	}
	guint64 start = page - MIN(page, window / 2);
	read_pages(simulation, start, start + window, start + window - window / 4);
}

// It goes on from the last read if the mark is that one's, and otherwise from the next page that is missing.
static void read_for_mark(Simulation *simulation, guint64 page)
{
	simulation->marked[page] = false;
	guint64 window = simulation->window;
	if (page == simulation->expected_mark) {
		read_pages(simulation, simulation->last_end, simulation->last_end + window, simulation->last_end);
		return;
	}
	guint64 start = page + 1;
	while (start < simulation->page_count && start - page <= window && is_cached(simulation, start))
		start++;
	if (start - page <= window)
		read_pages(simulation, start, start + window, start);
}

static void map_around(Simulation *simulation, guint64 page, const GElf_Phdr *segment)
{
	const Machine *machine = &simulation->model->machine;
	// A write copies its one page.
	guint64 block = segment->p_flags & PF_W ? 1 : MAX(machine->fault_around / machine->page_size, 1);
	for (guint64 near = page - page % block; near < MIN(page - page % block + block, simulation->page_count);
	     near++) {
		if (!simulation->mapped[near] && is_cached(simulation, near) && !simulation->marked[near]) {
			simulation->mapped[near] = true;
			simulation->cost.resident_bytes += machine->page_size;
		}
	}
}

static void touch_page(Simulation *simulation, guint64 page, const GElf_Phdr *segment)
{
	if (!simulation->mapped[page]) {
		if (!is_cached(simulation, page))
			read_for_fault(simulation, page, segment);
		else
			simulation->cost.minor_faults++;
		if (simulation->marked[page])
			read_for_mark(simulation, page);
		map_around(simulation, page, segment);
	}
	if (simulation->cost.pages->data[page] != PAGE_TOUCHED)
		simulation->cost.touched_bytes += simulation->model->machine.page_size;
	simulation->cost.pages->data[page] = PAGE_TOUCHED;
}

// @home is an address in the segment. Another layout may carry the bytes a little past its end.
static void touch(Simulation *simulation, guint64 home, guint64 address, guint64 size)
{
	const GElf_Phdr *segment = binary_segment(simulation->model->program->binary, home);
	guint64 page_size = simulation->model->machine.page_size;
	guint64 offset = segment ? address - segment->p_vaddr + segment->p_offset : 0;
	for (guint64 page = offset / page_size;
	     segment && page < simulation->page_count && page * page_size < offset + size; page++)
		touch_page(simulation, page, segment);
}

static void touch_span(Simulation *simulation, const Span *span, const guint64 *addresses)
{
	guint64 home = program_unit(simulation->model->program, span->unit)->address;
	touch(simulation, home, (addresses ? addresses[span->unit] : home) + span->offset, span->size);
}

Cost cost_predict(const CostModel *model, const Visit *visit, const guint64 *addresses)
{
	const Machine *machine = &model->machine;
	guint64 page_count = g_bytes_get_size(model->program->binary->bytes) / machine->page_size + 1;
	g_autofree bool *mapped = g_new0(bool, page_count);
	g_autofree bool *marked = g_new0(bool, page_count);
	Simulation simulation = {
		.model = model,
		.cost.pages = g_byte_array_new_take(g_malloc0(page_count), page_count),
		.page_count = page_count,
		.mapped = mapped,
		.marked = marked,
		.window = MAX(machine->read_ahead / machine->page_size, 1),
	};
	read_pages(&simulation, 0, MIN(HEADER_PAGES, simulation.window), G_MAXUINT64);
	for (guint i = 0; i < model->loader_reads->len; i++) {
		const Extent *read = &g_array_index(model->loader_reads, Extent, i);
		touch(&simulation, read->address, read->address, read->size);
	}
	for (guint i = 0; i < visit->calls->len; i++) {
		const Use *call = &g_array_index(visit->calls, Use, i);
		if (call->phase == 0)
			touch_span(&simulation,
				   &(Span){ call->unit, 0, program_unit(model->program, call->unit)->size }, addresses);
	}
	// Their order is not known. Reading them in the order of their addresses would set off read-ahead that real,
	// scattered reads do not, so they are taken in a fixed shuffle.
	static const guint64 large_prime = 2654435761;
	for (guint64 i = 0; i < visit->reads->len; i++)
		touch_span(&simulation, &g_array_index(visit->reads, Span, i * large_prime % visit->reads->len),
			   addresses);
	return simulation.cost;
}

Cost cost_predict_mean(const CostModel *model, const GPtrArray *visits, const guint64 *addresses)
{
	double total_weight = 0;
	FOR_EACH(const Visit, visit, visits)
		total_weight += visit->weight;
	double sums[5] = { 0 };
	GByteArray *pages = NULL;
	FOR_EACH(const Visit, visit, visits) {
		g_auto(Cost) cost = cost_predict(model, visit, addresses);
		const guint64 figures[] = { cost.read_bytes, cost.touched_bytes, cost.resident_bytes, cost.major_faults,
					    cost.minor_faults };
		for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
			sums[i] += (double)figures[i] * (visit->weight / total_weight);
		pages = pages ? pages : g_steal_pointer(&cost.pages);
	}
	return (Cost){ (guint64)sums[0], (guint64)sums[1], (guint64)sums[2], (guint)sums[3], (guint)sums[4], pages };
}

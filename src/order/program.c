#include "order/program.h"

#include "base/files.h"
#include "elf/debug_file.h"

// Cuts one output section into units, from its start to its end.
typedef struct {
	Program *program;
	UnitKind kind;
	const char *name;
	guint64 at;
	guint64 end;
	guint symbol; // The first at or after `at`.
} Cutter;

static const Symbol *symbol_at(const Cutter *cutter, guint index)
{
	const GArray *symbols = cutter->program->symbols;
	return index < symbols->len && g_array_index(symbols, Symbol, index).address < cutter->end
		       ? &g_array_index(symbols, Symbol, index)
		       : NULL;
}

// Makes a unit of [@start, @end) with the symbols that start before @symbols_end.
static void cut(Cutter *cutter, guint64 start, guint64 end, guint64 symbols_end, bool movable)
{
	while (symbol_at(cutter, cutter->symbol) && symbol_at(cutter, cutter->symbol)->address < start)
		cutter->symbol++;
	Unit unit = { start, end - start, cutter->symbol, 0, cutter->kind, movable, cutter->name, NULL };
	for (; symbol_at(cutter, cutter->symbol) && symbol_at(cutter, cutter->symbol)->address < symbols_end;
	     cutter->symbol++)
		unit.symbol_count++;
	unit.section = cutter->program->map ? link_map_find(cutter->program->map, start) : NULL;
	g_array_append_val(cutter->program->units, unit);
	cutter->at = end;
}

// What lies between the pieces of data has no name, but may still be read.
static void cut_gap(Cutter *cutter, guint64 end)
{
	if (cutter->kind != UNIT_CODE && end > cutter->at)
		cut(cutter, cutter->at, end, end, false);
}

static void cut_by_symbols(Cutter *cutter, bool movable)
{
	for (const Symbol *symbol; (symbol = symbol_at(cutter, cutter->symbol));) {
		if (symbol->address < cutter->at || symbol->function != (cutter->kind == UNIT_CODE)) {
			cutter->symbol++;
			continue;
		}
		guint next = cutter->symbol;
		while (symbol_at(cutter, next) && symbol_at(cutter, next)->address == symbol->address)
			next++;
		// Assembly often gives no size, and a function may have a second entry inside it.
		guint64 room =
			(symbol_at(cutter, next) ? symbol_at(cutter, next)->address : cutter->end) - symbol->address;
		cut_gap(cutter, symbol->address);
		cut(cutter, symbol->address, symbol->address + (symbol->size ? MIN(symbol->size, room) : room),
		    symbol->address + 1, movable);
	}
	cut_gap(cutter, cutter->end);
}

static void cut_by_input_sections(Cutter *cutter)
{
	const GArray *sections = cutter->program->map->sections;
	for (guint i = 0; i < sections->len; i++) {
		const InputSection *section = &g_array_index(sections, InputSection, i);
		guint64 end = section->address + section->size;
		if (section->address >= cutter->at && end > section->address && end <= cutter->end) {
			cut_gap(cutter, section->address);
			cut(cutter, section->address, end, end, section->file != NULL);
		}
	}
	cut_gap(cutter, cutter->end);
}

static void cut_section(Cutter *cutter, const Section *section)
{
	const GElf_Shdr *header = &section->header;
	bool code = header->sh_flags & SHF_EXECINSTR;
	bool constant = !code && g_str_has_prefix(section->name, ".rodata");
	const GElf_Phdr *segment = binary_segment(cutter->program->binary, header->sh_addr);
	if (!(header->sh_flags & SHF_ALLOC) || header->sh_type != SHT_PROGBITS || !segment ||
	    header->sh_addr < cutter->end || !(code || constant || g_str_has_prefix(section->name, ".data")))
		return;
	cutter->kind = code ? UNIT_CODE : constant ? UNIT_CONSTANT : UNIT_VARIABLE;
	cutter->name = section->name;
	cutter->at = header->sh_addr;
	cutter->end = header->sh_addr + MIN(header->sh_size, segment->p_vaddr + segment->p_filesz - header->sh_addr);
	if (constant && cutter->program->map)
		cut_by_input_sections(cutter);
	else
		cut_by_symbols(cutter, constant || g_str_has_prefix(section->name, ".text"));
}

static bool check_map(const Program *program, const char *path, GError **error)
{
	guint functions = 0;
	guint starts = 0;
	for (guint i = 0; i < program->units->len; i++) {
		const Unit *unit = program_unit(program, i);
		bool judged = unit->kind == UNIT_CODE && unit->movable;
		functions += judged;
		// In the map of another link, functions straddle the ends of sections.
		starts += judged && unit->section &&
			  program_symbol(program, unit, 0)->size <=
				  unit->section->address + unit->section->size - unit->address;
	}
	return starts >= functions - functions / 50 ||
	       fail(error, REHONE_ERROR_INPUT, "%s is the map of another link than that of %s", path_for_user(path),
		    path_for_user(program->binary->path));
}

Program *program_open(const char *path, const char *symbols, const char *map, GError **error)
{
	g_autoptr(Program) program = g_new0(Program, 1);
	program->units = g_array_new(FALSE, FALSE, sizeof(Unit));
	if (!(program->binary = binary_open(path, error)) ||
	    !(program->symbol_file = debug_file_open(program->binary, symbols, error)) ||
	    (map && !(program->map = link_map_load(map, error))))
		return NULL;
	program->symbols = symbols_sorted(program->symbol_file);
	Cutter cutter = { .program = program };
	for (Section section = { 0 }; binary_next_section(program->binary, &section);)
		cut_section(&cutter, &section);
	if (program->units->len == 0) {
		fail(error, REHONE_ERROR_INPUT,
		     "%s holds no linked code. Name the program or the shared library itself", path_for_user(path));
		return NULL;
	}
	return !map || check_map(program, map, error) ? g_steal_pointer(&program) : NULL;
}

void program_free(Program *program)
{
	g_clear_pointer(&program->binary, binary_free);
	g_clear_pointer(&program->symbol_file, binary_free);
	g_clear_pointer(&program->map, link_map_free);
	g_clear_pointer(&program->symbols, g_array_unref);
	g_array_unref(program->units);
	g_free(program);
}

guint program_unit_from(const Program *program, guint64 address)
{
	guint low = 0;
	for (guint high = program->units->len; low < high;) {
		guint middle = low + (high - low) / 2;
		if (program_unit(program, middle)->address + program_unit(program, middle)->size <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

guint program_unit_at(const Program *program, guint64 address)
{
	guint index = program_unit_from(program, address);
	return index < program->units->len && program_unit(program, index)->address <= address ? index : NO_UNIT;
}

guint64 units_bytes(const Program *program, const Units *units)
{
	guint64 bytes = 0;
	for (guint i = 0; i < units->len; i++)
		bytes += program_unit(program, units_at(units, i))->size;
	return bytes;
}

// A linked binary, cut into the pieces that an order moves.
#pragma once

#include "elf/symbols.h"
#include "order/link_map.h"

#define NO_UNIT G_MAXUINT

typedef enum {
	UNIT_CODE, // A function.
	UNIT_CONSTANT, // Read-only data: a variable or, with a link map, an input section.
	UNIT_VARIABLE, // Writable data. It stays where it is, but its pointers lead on.
} UnitKind;

typedef struct {
	guint64 address;
	guint64 size;
	guint first_symbol; // Its symbols follow one another in the program's. Data may have none.
	guint symbol_count;
	UnitKind kind;
	bool movable;
	const char *output_section;
	const InputSection *section; // NULL without a link map.
} Unit;

typedef struct {
	Binary *binary;
	Binary *symbol_file;
	LinkMap *map; // May be NULL.
	GArray *symbols; // Symbol, by address.
	GArray *units; // Unit, by address.
} Program;

// @symbols may be NULL to look for them, and @map to do without.
Program *program_open(const char *path, const char *symbols, const char *map, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

static inline const Unit *program_unit(const Program *program, guint index)
{
	return &g_array_index(program->units, Unit, index);
}

static inline const Symbol *program_symbol(const Program *program, const Unit *unit, guint index)
{
	return &g_array_index(program->symbols, Symbol, unit->first_symbol + index);
}

// The first unit that ends after @address; the number of units if there is none.
guint program_unit_from(const Program *program, guint64 address);
// The unit that holds @address, or NO_UNIT.
guint program_unit_at(const Program *program, guint64 address);

// A list of units, by their index.
typedef GArray Units;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Units, g_array_unref)

static inline Units *units_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(guint));
}

static inline guint units_at(const Units *units, guint position)
{
	return g_array_index(units, guint, position);
}

static inline void units_add(Units *units, guint unit)
{
	g_array_append_val(units, unit);
}

guint64 units_bytes(const Program *program, const Units *units);

#include "elf/source.h"

#include "base/intervals.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum {
	DEEPEST_SCOPE = 1000,
};

typedef struct {
	Dwarf_Die entry;
	guint32 parent; // The inlined call that it lies in, or NO_ID.
} InlinedCall;

typedef struct {
	Dwarf_Die entry;
	GArray *calls; // Each before those inside it. NULL until needed.
	Intervals call_ranges;
} Unit;

struct Source {
	Dwarf *dwarf;
	GArray *units;
	// libdw's own search needs .debug_aranges, which clang does not write.
	Intervals unit_ranges;
	GHashTable *paths; // From libdw's names to absolute ones.
};

static void add_ranges(Dwarf_Die *entry, Intervals *intervals, guint32 number)
{
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;
	// Linkers move the code that they discard to address 0 or 1.
	for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
		if (start > 1)
			intervals_add(intervals, start, end, number);
}

static void unit_clear(void *pointer)
{
	Unit *unit = pointer;
	g_clear_pointer(&unit->calls, g_array_unref);
	intervals_clear(&unit->call_ranges);
}

Source *source_open(const Binary *binary)
{
	Dwarf *dwarf = dwarf_begin_elf(binary->elf, DWARF_C_READ, NULL);
	if (!dwarf)
		return NULL;
	Source *source = g_new0(Source, 1);
	source->dwarf = dwarf;
	source->units = g_array_new(FALSE, FALSE, sizeof(Unit));
	g_array_set_clear_func(source->units, unit_clear);
	source->paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	Unit unit = { 0 };
	for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit.entry, NULL) == 0;) {
		if (!unit.entry.addr)
			continue;
		add_ranges(&unit.entry, &source->unit_ranges, source->units->len);
		g_array_append_val(source->units, unit);
	}
	return source;
}

void source_free(Source *source)
{
	g_hash_table_unref(source->paths);
	intervals_clear(&source->unit_ranges);
	g_array_unref(source->units);
	dwarf_end(source->dwarf);
	g_free(source);
}

static void find_calls(Unit *unit, Dwarf_Die *scope, guint32 parent, int depth)
{
	Dwarf_Die child;
	if (depth > DEEPEST_SCOPE || dwarf_child(scope, &child) != 0)
		return;
	do {
		int tag = dwarf_tag(&child);
		guint32 inner = tag == DW_TAG_subprogram ? NO_ID : parent;
		if (tag == DW_TAG_inlined_subroutine) {
			inner = unit->calls->len;
			add_ranges(&child, &unit->call_ranges, inner);
			g_array_append_val(unit->calls, ((InlinedCall){ child, parent }));
		}
		// The code of a lambda or a local class may be described inside its type.
		if (tag != DW_TAG_call_site && tag != DW_TAG_enumeration_type)
			find_calls(unit, &child, inner, depth + 1);
	} while (dwarf_siblingof(&child, &child) == 0);
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static guint number_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;
	dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
	return (guint)number;
}

static const char *full_path(Source *source, Unit *unit, const char *name)
{
	char *path = name ? g_hash_table_lookup(source->paths, name) : NULL;
	if (name && !path) {
		const char *directory = text_of(&unit->entry, DW_AT_comp_dir);
		bool placed = g_path_is_absolute(name) || (directory && g_path_is_absolute(directory));
		path = placed ? g_canonicalize_filename(name, g_path_is_absolute(name) ? NULL : directory)
			      : g_strdup(name);
		g_hash_table_insert(source->paths, (char *)name, path);
	}
	return path;
}

// @frame is the innermost. Appends all but the outermost, which it returns.
static SourceFrame add_inlined(Source *source, Unit *unit, guint64 address, SourceFrame frame, GArray *frames)
{
	if (!unit->calls) {
		unit->calls = g_array_new(FALSE, FALSE, sizeof(InlinedCall));
		Dwarf_Die split = { 0 };
		dwarf_cu_info(unit->entry.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
		find_calls(unit, split.addr ? &split : &unit->entry, NO_ID, 0);
	}
	guint first = frames->len;
	for (guint32 number = intervals_find(&unit->call_ranges, address, NO_ID); number != NO_ID;) {
		InlinedCall *call = &g_array_index(unit->calls, InlinedCall, number);
		const char *mangled = text_of(&call->entry, DW_AT_linkage_name);
		const char *name = mangled ? mangled : text_of(&call->entry, DW_AT_name);
		frame.function = name ? name : "?";
		g_array_insert_val(frames, first, frame);
		Dwarf_Files *files;
		const char *file = dwarf_getsrcfiles(&unit->entry, &files, NULL) == 0
					   ? dwarf_filesrc(files, number_of(&call->entry, DW_AT_call_file), NULL, NULL)
					   : NULL;
		frame = (SourceFrame){ NULL, full_path(source, unit, file), number_of(&call->entry, DW_AT_call_line) };
		number = call->parent;
	}
	return frame;
}

void source_find(Source *source, guint64 address, GArray *frames)
{
	guint first = frames->len;
	SourceFrame frame = { 0 };
	guint32 number = intervals_find(&source->unit_ranges, address, NO_ID);
	if (number != NO_ID) {
		Unit *unit = &g_array_index(source->units, Unit, number);
		Dwarf_Line *row = dwarf_getsrc_die(&unit->entry, address);
		int line;
		if (row && dwarf_lineno(row, &line) == 0)
			frame = (SourceFrame){ NULL, full_path(source, unit, dwarf_linesrc(row, NULL, NULL)),
					       (guint)line };
		frame = add_inlined(source, unit, address, frame, frames);
	}
	g_array_insert_val(frames, first, frame);
}

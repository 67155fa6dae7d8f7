#include "elf/plt.h"

#include "elf/symbols.h"

typedef struct {
	guint64 place;
	guint64 symbol;
} Slot;

static int compare_slots(const void *a, const void *b)
{
	const Slot *x = a;
	const Slot *y = b;
	return (x->place > y->place) - (x->place < y->place);
}

// The stubs are in the order of the pointers that they jump through.
static GArray *read_slots(const Binary *binary)
{
	GArray *slots = g_array_new(FALSE, FALSE, sizeof(Slot));
	Section table;
	if (!binary_find_named_section(binary, ".rela.plt", &table) &&
	    !binary_find_named_section(binary, ".rel.plt", &table))
		return slots;
	Elf_Data *data = elf_getdata(table.handle, NULL);
	GElf_Rela with_addend;
	GElf_Rel plain;
	for (int i = 0; table.header.sh_type == SHT_RELA && gelf_getrela(data, i, &with_addend); i++)
		g_array_append_val(slots, ((Slot){ with_addend.r_offset, GELF_R_SYM(with_addend.r_info) }));
	for (int i = 0; table.header.sh_type == SHT_REL && gelf_getrel(data, i, &plain); i++)
		g_array_append_val(slots, ((Slot){ plain.r_offset, GELF_R_SYM(plain.r_info) }));
	g_array_sort(slots, compare_slots);
	return slots;
}

static void add_entries(const Binary *binary, const Section *section, GArray *entries)
{
	// What the linkers make for x86, with and without branch protection; for arm64, likewise; and for Arm.
	static const struct {
		guint64 header;
		guint64 entry;
	} layouts[] = { { 0, 16 }, { 16, 16 }, { 32, 16 }, { 32, 24 }, { 20, 12 } };
	bool x86 = binary->header.e_machine == EM_X86_64 || binary->header.e_machine == EM_386;
	g_autoptr(GArray) slots = read_slots(binary);
	SymbolScan symbols = symbols_scan(binary, SHT_DYNSYM);
	for (size_t kind = x86 ? 0 : 2; kind < (x86 ? 2 : G_N_ELEMENTS(layouts)); kind++) {
		if (layouts[kind].header + layouts[kind].entry * slots->len != section->header.sh_size)
			continue;
		for (guint i = 0; i < slots->len; i++) {
			symbols.index = (int)MIN(g_array_index(slots, Slot, i).symbol, G_MAXINT) - 1;
			const char *name = symbols_next(&symbols) && symbols.name[0] ? symbols.name : "ifunc";
			PltEntry entry = { g_strconcat(name, "@plt", NULL),
					   section->header.sh_addr + layouts[kind].header + i * layouts[kind].entry,
					   layouts[kind].entry };
			g_array_append_val(entries, entry);
		}
	}
}

static void entry_clear(void *entry)
{
	g_free(((PltEntry *)entry)->name);
}

GArray *plt_entries(const Binary *binary, const guint64 *addresses, size_t count)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(PltEntry));
	g_array_set_clear_func(entries, entry_clear);
	for (Section section = { 0 }; binary_next_section(binary, &section);) {
		if (!g_strv_contains(STRV(".plt", ".plt.sec", ".plt.got", ".iplt"), section.name))
			continue;
		bool wanted = false;
		for (size_t i = 0; i < count && !wanted; i++)
			wanted = addresses[i] - section.header.sh_addr < section.header.sh_size;
		if (!wanted)
			continue;
		g_array_append_val(entries,
				   ((PltEntry){ g_strdup("@plt"), section.header.sh_addr, section.header.sh_size }));
		if (g_str_equal(section.name, ".plt") || g_str_equal(section.name, ".plt.sec"))
			add_entries(binary, &section, entries);
	}
	return entries;
}

#include "elf/code_names.h"

#include "elf/debug_file.h"
#include "elf/plt.h"
#include "elf/symbols.h"

typedef struct {
	guint64 address;
	size_t index;
} Query;

typedef struct {
	CodeName cover; // The innermost that has a size and holds the address.
	CodeName latest; // The last to start at or before the address.
} Match;

struct CodeNames {
	size_t count;
	guint64 *addresses; // Sorted.
	Match *matches; // For each of those.
	size_t *positions; // Where each address that was given is among them.
	GPtrArray *inner_binaries;
	GPtrArray *plt_entries;
	bool settled;
};

static int compare_queries(const void *a, const void *b)
{
	const Query *x = a;
	const Query *y = b;
	return (x->address > y->address) - (x->address < y->address);
}

CodeNames *code_names_new(const guint64 *addresses, size_t count, guint64 shift)
{
	CodeNames *names = g_new(CodeNames, 1);
	*names = (CodeNames){ .count = count,
			      .addresses = g_new(guint64, count),
			      .matches = g_new0(Match, count),
			      .positions = g_new(size_t, count),
			      .inner_binaries = g_ptr_array_new_with_free_func((GDestroyNotify)binary_free),
			      .plt_entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref) };
	g_autofree Query *queries = g_new(Query, count + 1);
	for (size_t i = 0; i < count; i++)
		queries[i] = (Query){ addresses[i] + shift, i };
	qsort(queries, count, sizeof *queries, compare_queries);
	for (size_t i = 0; i < count; i++) {
		names->addresses[i] = queries[i].address;
		names->positions[queries[i].index] = i;
	}
	return names;
}

void code_names_free(CodeNames *names)
{
	g_free(names->addresses);
	g_free(names->matches);
	g_free(names->positions);
	g_ptr_array_unref(names->inner_binaries);
	g_ptr_array_unref(names->plt_entries);
	g_free(names);
}

static size_t first_at_or_after(const CodeNames *names, guint64 address)
{
	size_t first = 0;
	for (size_t count = names->count; count > 0; count /= 2)
		first += names->addresses[first + count / 2] < address ? count - count / 2 : 0;
	return first;
}

static bool is_better(const CodeName *new, const CodeName *old)
{
	if (!old->name || (new->binding == BINDING_LAST_WINS && (!new->open || new->start == old->start)))
		return true;
	if (new->start != old->start)
		return new->start > old->start;
	if (new->open != old->open)
		return old->open;
	if (new->binding != old->binding)
		return new->binding > old->binding;
	size_t underscores = strspn(new->name, "_");
	if (underscores != strspn(old->name, "_"))
		return underscores < strspn(old->name, "_");
	return strlen(new->name) > strlen(old->name);
}

void code_names_offer(CodeNames *names, const CodeName *symbol)
{
	size_t i = first_at_or_after(names, symbol->start);
	if (i < names->count && is_better(symbol, &names->matches[i].latest))
		names->matches[i].latest = *symbol;
	for (; !symbol->open && i < names->count && names->addresses[i] - symbol->start < symbol->size; i++)
		if (is_better(symbol, &names->matches[i].cover))
			names->matches[i].cover = *symbol;
}

// One without a size may reach to the end of its section. Returns false if that is not code.
static bool bound_by_section(const Binary *binary, const GElf_Sym *entry, CodeName *symbol)
{
	GElf_Shdr section;
	if (!gelf_getshdr(elf_getscn(binary->elf, entry->st_shndx), &section) || !(section.sh_flags & SHF_EXECINSTR) ||
	    symbol->start - section.sh_addr >= section.sh_size)
		return false;
	symbol->size = section.sh_addr + section.sh_size - symbol->start;
	return true;
}

static void offer_table(CodeNames *names, const Binary *binary, GElf_Word table)
{
	for (SymbolScan scan = symbols_scan(binary, table); symbols_next(&scan);) {
		const GElf_Sym *entry = &scan.symbol;
		int type = GELF_ST_TYPE(entry->st_info);
		int binding = GELF_ST_BIND(entry->st_info);
		// On Arm, $x and the like mark the kind of bytes that follow.
		bool is_label = type == STT_NOTYPE && scan.name[0] != '$' && !g_str_has_prefix(scan.name, ".L");
		if ((type != STT_FUNC && type != STT_GNU_IFUNC && !is_label) || entry->st_shndx == SHN_UNDEF ||
		    entry->st_shndx == SHN_ABS || !entry->st_name)
			continue;
		bool thumb = binary->header.e_machine == EM_ARM && entry->st_value % 2;
		CodeName symbol = { .name = scan.name,
				    .start = entry->st_value - thumb,
				    .size = entry->st_size,
				    .open = entry->st_size == 0,
				    .thumb = thumb,
				    .binding = binding == STB_WEAK    ? BINDING_WEAK
					       : binding == STB_LOCAL ? BINDING_LOCAL
								      : BINDING_GLOBAL };
		if (!symbol.open || bound_by_section(binary, entry, &symbol))
			code_names_offer(names, &symbol);
	}
}

void code_names_offer_binary(CodeNames *names, const Binary *binary)
{
	offer_table(names, binary, SHT_SYMTAB);
	offer_table(names, binary, SHT_DYNSYM);
	Binary *inner = debug_file_unpack_inner(binary);
	if (inner) {
		g_ptr_array_add(names->inner_binaries, inner);
		offer_table(names, inner, SHT_SYMTAB);
	}
	GArray *entries = plt_entries(binary, names->addresses, names->count);
	g_ptr_array_add(names->plt_entries, entries);
	for (guint i = 0; i < entries->len; i++) {
		const PltEntry *entry = &g_array_index(entries, PltEntry, i);
		code_names_offer(names,
				 &(CodeName){ .name = entry->name, .start = entry->address, .size = entry->size });
	}
}

const CodeName *code_names_get(CodeNames *names, size_t index)
{
	for (size_t i = 1; !names->settled && i < names->count; i++)
		if (!names->matches[i].latest.name)
			names->matches[i].latest = names->matches[i - 1].latest;
	names->settled = true;
	const Match *match = &names->matches[names->positions[index]];
	if (match->cover.name)
		return &match->cover;
	guint64 distance = names->addresses[names->positions[index]] - match->latest.start;
	return match->latest.open && distance < match->latest.size ? &match->latest : NULL;
}

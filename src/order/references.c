#include "order/references.h"

#include "elf/relocations.h"

typedef struct {
	const Program *program;
	References *references;
	guint from;
	guint *last_seen_by; // For each unit, one more than the last unit that referred to it.
	guint *unit_by_block; // The first unit that ends in or after each block of addresses, to shorten the search.
	guint64 lowest;
	guint64 span;
} Scan;

enum {
	BLOCK_SHIFT = 10,
};

static guint find_unit(const Scan *scan, guint64 address)
{
	if (address - scan->lowest >= scan->span)
		return NO_UNIT;
	guint index = scan->unit_by_block ? scan->unit_by_block[(address - scan->lowest) >> BLOCK_SHIFT]
					  : program_unit_from(scan->program, address);
	const Unit *unit = program_unit(scan->program, index);
	for (; unit->address + unit->size <= address; unit++)
		index++;
	return unit->address <= address ? index : NO_UNIT;
}

// With @exact, only the start of a unit counts; a function is never entered elsewhere.
static void refer(Scan *scan, guint64 address, bool call, bool exact)
{
	guint index = find_unit(scan, address);
	if (index == NO_UNIT || index == scan->from)
		return;
	const Unit *unit = program_unit(scan->program, index);
	bool code = unit->kind == UNIT_CODE;
	if ((call && !code) || ((code || exact) && address != unit->address) ||
	    (code && scan->last_seen_by[index] == scan->from + 1))
		return;
	scan->last_seen_by[index] = scan->from + 1;
	g_array_append_val(scan->references->all, ((Reference){ index, (guint)(address - unit->address), call }));
}

static guint32 read_le32(const guint8 *bytes)
{
	guint32 value;
	memcpy(&value, bytes, sizeof value);
	return GUINT32_FROM_LE(value);
}

// Whether the ModRM byte at @at follows the opcode of a load: lea, mov, or one of SSE or AVX.
static bool follows_load(const guint8 *at)
{
	return at[-1] == 0x8d || at[-1] == 0x8b || at[-2] == 0x0f || at[-3] == 0xc5;
}

static void scan_x86(Scan *scan, const Unit *unit, const guint8 *code)
{
	const Binary *binary = scan->program->binary;
	bool absolute = binary->header.e_type == ET_EXEC;
	bool wide = binary->header.e_machine == EM_X86_64;
	// Each turn looks at the byte before a 32-bit operand.
	for (const guint8 *at = code; at + 5 <= code + unit->size; at++) {
		bool branch = (*at & 0xfe) == 0xe8 || ((*at & 0xf0) == 0x80 && at[-1] == 0x0f);
		bool relative_load = wide && (*at & 0xc7) == 0x05 && follows_load(at);
		guint32 operand = read_le32(at + 1);
		if (branch || relative_load)
			refer(scan, unit->address + (guint64)(at + 5 - code) + (guint64)(gint64)(gint32)operand, branch,
			      false);
		// An immediate, or a table that is indexed with no base.
		else if (absolute && operand > 0xffff)
			refer(scan, operand, false, (*at & 0xf8) != 0xb8 && (*at & 0x07) != 0x05);
	}
}

static gint64 sign_extend(guint64 value, unsigned bits)
{
	return (gint64)(value << (64 - bits)) >> (64 - bits);
}

static void scan_arm64(Scan *scan, const Unit *unit, const guint8 *code)
{
	guint64 pages[32] = { 0 }; // What adrp last put in each register.
	for (guint64 offset = 0; offset + 4 <= unit->size; offset += 4) {
		guint32 word = read_le32(code + offset);
		guint64 here = unit->address + offset;
		guint64 page = pages[word >> 5 & 31];
		guint64 immediate = word >> 10 & 0xfff;
		if ((word & 0x7c000000) == 0x14000000) // b, bl
			refer(scan, here + (guint64)(sign_extend(word, 26) * 4), true, true);
		else if ((word & 0x9f000000) == 0x90000000) // adrp
			pages[word & 31] = (here & ~0xfffUL) +
					   (guint64)(sign_extend((word >> 5) << 2 | (word >> 29 & 3), 21) * 4096);
		else if (page && (word & 0xffc00000) == 0x91000000) // add
			refer(scan, page + immediate, false, false);
		else if (page && (word & 0x3b000000) == 0x39000000) // A load with an offset, scaled by its size.
			refer(scan, page + (immediate << ((word & 0x04800000) == 0x04800000 ? 4 : word >> 30)), false,
			      false);
	}
}

static void scan_code(Scan *scan, const Unit *unit)
{
	const Binary *binary = scan->program->binary;
	guint64 offset;
	// The scan looks a few bytes back, and the ELF header always comes first.
	if (!binary_file_offset(binary, unit->address, &offset) || offset < sizeof(Elf32_Ehdr))
		return;
	const guint8 *code = (const guint8 *)g_bytes_get_data(binary->bytes, NULL) + offset;
	if (binary->header.e_machine == EM_X86_64 || binary->header.e_machine == EM_386)
		scan_x86(scan, unit, code);
	else if (binary->header.e_machine == EM_AARCH64)
		scan_arm64(scan, unit, code);
}

// In a program at a fixed address, pointers need no relocation.
static void scan_words(Scan *scan, const Unit *unit)
{
	const Binary *binary = scan->program->binary;
	guint size = binary_word_size(binary);
	for (guint64 at = unit->address + -unit->address % size; at + size <= unit->address + unit->size; at += size)
		refer(scan, binary_read_word(binary, at), false, unit->kind == UNIT_CONSTANT);
}

static int compare_places(const void *a, const void *b)
{
	guint64 x = ((const Relocation *)a)->place;
	guint64 y = ((const Relocation *)b)->place;
	return (x > y) - (x < y);
}

static guint *index_blocks(const Scan *scan)
{
	// Sections may lie gigabytes apart.
	if (scan->span > 4 * g_bytes_get_size(scan->program->binary->bytes) + (1 << 24))
		return NULL;
	guint *blocks = g_new(guint, (scan->span >> BLOCK_SHIFT) + 1);
	for (guint64 block = 0; block <= scan->span >> BLOCK_SHIFT; block++)
		blocks[block] = program_unit_from(scan->program, scan->lowest + (block << BLOCK_SHIFT));
	return blocks;
}

References *references_find(const Program *program)
{
	guint count = program->units->len;
	References *references = g_new(References, 1);
	*references = (References){ g_new0(guint, count + 1), g_array_sized_new(FALSE, FALSE, sizeof(Reference), 1) };
	g_autofree guint *last_seen_by = g_new0(guint, count);
	const Unit *last = program_unit(program, count - 1);
	guint64 lowest = program_unit(program, 0)->address;
	Scan scan = { program, references, 0, last_seen_by, NULL, lowest, last->address + last->size - lowest };
	g_autofree guint *blocks = scan.unit_by_block = index_blocks(&scan);
	g_autoptr(GArray) relocations = relocations_read(program->binary);
	g_array_sort(relocations, compare_places);

	for (guint next = 0; scan.from < count; references->first[++scan.from] = references->all->len) {
		const Unit *unit = program_unit(program, scan.from);
		for (; next < relocations->len &&
		       g_array_index(relocations, Relocation, next).place < unit->address + unit->size;
		     next++)
			if (g_array_index(relocations, Relocation, next).place >= unit->address)
				refer(&scan, g_array_index(relocations, Relocation, next).target, false, false);
		if (unit->kind == UNIT_CODE)
			scan_code(&scan, unit);
		else if (program->binary->header.e_type == ET_EXEC)
			scan_words(&scan, unit);
	}
	return references;
}

void references_free(References *references)
{
	g_free(references->first);
	g_array_unref(references->all);
	g_free(references);
}

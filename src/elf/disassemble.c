#include "elf/disassemble.h"

#include "base/files.h"
#include "base/library.h"

#include <capstone/capstone.h>

#define LIBRARY "libcapstone.so." G_STRINGIFY(CS_API_MAJOR)
#define FOR_EACH_FUNCTION(X) X(cs_close) X(cs_disasm_iter) X(cs_free) X(cs_malloc) X(cs_open) X(cs_option)
DEFINE_LIBRARY(LIBRARY, FOR_EACH_FUNCTION)

typedef struct {
	GElf_Half machine;
	bool thumb;
	cs_arch architecture;
	cs_mode mode;
	guint64 step; // Past bytes that cannot be decoded; 0 if there is no telling.
} InstructionSet;

static const InstructionSet *find_instruction_set(const Binary *binary, bool thumb)
{
	static const InstructionSet sets[] = {
		{ EM_X86_64, false, CS_ARCH_X86, CS_MODE_64, 0 },     { EM_386, false, CS_ARCH_X86, CS_MODE_32, 0 },
		{ EM_AARCH64, false, CS_ARCH_ARM64, CS_MODE_ARM, 4 }, { EM_ARM, false, CS_ARCH_ARM, CS_MODE_ARM, 4 },
		{ EM_ARM, true, CS_ARCH_ARM, CS_MODE_THUMB, 0 },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
		if (sets[i].machine == binary->header.e_machine && sets[i].thumb == thumb)
			return &sets[i];
	return NULL;
}

static Instruction describe(const cs_insn *decoded)
{
	const char *operand = decoded->op_str + (decoded->op_str[0] == '#');
	char *end;
	guint64 number = g_ascii_strtoull(operand, &end, 16);
	bool branches =
		(decoded->mnemonic[0] && strchr("jb", decoded->mnemonic[0])) || strstr(decoded->mnemonic, "call");
	return (Instruction){ decoded->address,
			      g_strchomp(g_strdup_printf("%-7s %s", decoded->mnemonic, decoded->op_str)),
			      branches && g_str_has_prefix(operand, "0x") && !*end ? number : 0 };
}

static void instruction_clear(void *instruction)
{
	g_free(((Instruction *)instruction)->text);
}

static GArray *decode(csh engine, const InstructionSet *set, const guint8 *code, guint64 start, guint64 size,
		      const GArray *known)
{
	GArray *instructions = g_array_new(FALSE, FALSE, sizeof(Instruction));
	g_array_set_clear_func(instructions, instruction_clear);
	cs_insn *decoded = library.cs_malloc(engine);
	guint next_known = 0;
	for (guint64 address = start; address < start + size;) {
		while (next_known < known->len && g_array_index(known, guint64, next_known) <= address)
			next_known++;
		guint64 limit = next_known < known->len ? g_array_index(known, guint64, next_known) : start + size;
		const guint8 *at = code + (address - start);
		size_t left = start + size - address;
		if (library.cs_disasm_iter(engine, &at, &left, &address, decoded)) {
			Instruction instruction = describe(decoded);
			g_array_append_val(instructions, instruction);
			continue;
		}
		guint64 skipped = MIN(set->step ? set->step : limit - address, left);
		Instruction gap = { address, g_strdup_printf("(%" G_GUINT64_FORMAT " bytes not decoded)", skipped), 0 };
		g_array_append_val(instructions, gap);
		address += skipped;
	}
	library.cs_free(decoded, 1);
	return instructions;
}

GArray *disassemble(const Binary *binary, guint64 start, guint64 size, bool thumb, const GArray *known, GError **error)
{
	const InstructionSet *set = find_instruction_set(binary, thumb);
	const GElf_Phdr *segment = binary_segment(binary, start);
	csh engine;
	if (!segment || size > segment->p_vaddr + segment->p_filesz - start) {
		fail(error, REHONE_ERROR_INPUT, "%s does not hold its code", path_for_user(binary->path));
	} else if (!library_load()) {
		fail(error, REHONE_ERROR_FAILED, "disassembly needs " LIBRARY ". On Debian, install libcapstone4");
	} else if (!set || library.cs_open(set->architecture, set->mode, &engine) != CS_ERR_OK) {
		fail(error, REHONE_ERROR_INPUT, "%s is not for x86, arm64 or Arm", path_for_user(binary->path));
	} else {
		// As perf, objdump and the compilers print it.
		if (set->architecture == CS_ARCH_X86)
			library.cs_option(engine, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
		const guint8 *file = g_bytes_get_data(binary->bytes, NULL);
		GArray *instructions =
			decode(engine, set, file + segment->p_offset + (start - segment->p_vaddr), start, size, known);
		library.cs_close(&engine);
		return instructions;
	}
	return NULL;
}

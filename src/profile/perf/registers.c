#include "profile/perf/registers.h"

#include <sys/utsname.h>

enum {
	NONE = 0xff,
	X86_PC = 8,
	ARM_PC = 15,
	ARM64_PC = 32,
};

static bool is_x86(const char *architecture)
{
	return g_str_has_prefix(architecture, "x86") ||
	       (architecture[0] == 'i' && g_str_has_suffix(architecture, "86"));
}

// On Arm, perf's numbers are DWARF's.
static guint x86_dwarf_number(guint number, bool wide)
{
	static const guint8 of_64[] = { 0,    3,    2,	  1,	4, 5, 6,  7,  NONE, NONE, NONE, NONE,
					NONE, NONE, NONE, NONE, 8, 9, 10, 11, 12,   13,	  14,	15 };
	static const guint8 of_32[] = { 0, 3, 1, 2, 6, 7, 5, 4 };
	if (wide)
		return number < G_N_ELEMENTS(of_64) ? of_64[number] : NONE;
	return number < G_N_ELEMENTS(of_32) ? of_32[number] : NONE;
}

bool perf_sample_frame(const PerfFile *file, const PerfSample *sample, Frame *frame)
{
	// A file that was cut short does not say, and is most likely from here.
	static struct utsname here;
	if (!file->architecture && !here.machine[0])
		uname(&here);
	const char *architecture = file->architecture ? file->architecture : here.machine;
	bool x86 = is_x86(architecture);
	bool arm64 = g_str_equal(architecture, "aarch64") || g_str_equal(architecture, "arm64");
	if (!sample->register_abi || !(x86 || arm64 || g_str_has_prefix(architecture, "arm")))
		return false;

	bool wide = sample->register_abi == PERF_SAMPLE_REGS_ABI_64;
	*frame = (Frame){ .pc_is_exact = true,
			  .stack_register = x86 ? (wide ? 7 : 4) : (wide ? 31 : 13),
			  .has_link_register = !x86,
			  .word_size = wide ? 8 : 4,
			  .pc_mask = x86    ? G_MAXUINT64
				     : wide ? G_MAXUINT64 >> 16
					    : G_MAXUINT32 - 1,
			  .stack = sample->stack };
	Cursor values = sample->registers;
	guint64 mask = g_array_index(file->attributes, PerfAttribute, sample->attribute).user_registers;
	for (; mask; mask &= mask - 1) {
		guint number = (guint)__builtin_ctzll(mask);
		guint64 value = cursor_u64(&values);
		if (number == (x86 ? X86_PC : arm64 ? ARM64_PC : ARM_PC))
			frame->pc = value & frame->pc_mask;
		number = x86 ? x86_dwarf_number(number, wide) : number;
		if (number < UNWIND_REGISTERS)
			frame->registers[number] = value;
	}
	frame->stack_address = frame->registers[frame->stack_register];
	return true;
}
